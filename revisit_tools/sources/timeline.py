"""Any number of rows in time order, in bounded memory: an external sort that can be read again."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple

import polars as pl

from revisit_tools.sources.rows import IDENTITY, MINUTE, ORDER

LOOK_BACK = 10 * MINUTE  # no rule looks further into a visitor's past than this

RUN_ROWS = 400_000  # sorted in memory at a time
PIECE_ROWS = 25_000  # what is held of each run while they are merged
WINDOW_ROWS = 100_000


class Window(NamedTuple):
    """Consecutive rows. Equal times are never parted, so a row's copies are all here."""

    rows: pl.DataFrame  # with `who`, a hash of the user, and `is_copy`
    before: pl.DataFrame  # the rows of the LOOK_BACK before these


class _Piece(NamedTuple):
    first_time: int
    content: pl.DataFrame | tuple[int, int]  # or its offset and length in the spill file


class Timeline:
    def __init__(self, frames: Iterable[pl.DataFrame], spill: BinaryIO) -> None:
        self._spill = spill
        self._pieces: list[_Piece] = []
        run: list[pl.DataFrame] = []
        for frame in frames:
            if sum(map(len, run)) >= RUN_ROWS:
                self._pieces += [self._spilled(piece) for piece in _sorted_pieces(run)]
                run = []
            run.append(frame)
        self._pieces += [_Piece(piece["ts"][0], piece) for piece in _sorted_pieces(run)]
        self._pieces.sort(key=lambda piece: piece.first_time)

    def windows(self) -> Iterator[Window]:
        before = None
        for rows in self._merged():
            window = next_window(rows, before)
            yield window
            before = recent_rows(window)

    def _merged(self) -> Iterator[pl.DataFrame]:
        held: list[pl.DataFrame] = []
        fresh = 0
        for piece in self._pieces:
            if fresh >= WINDOW_ROWS:
                # Every row before this piece's first has been seen by now.
                rows = _in_order(held)
                cut = rows["ts"].search_sorted(piece.first_time, side="left")
                if cut:
                    yield rows.head(cut)
                held, fresh = [rows.slice(cut)], 0
            held.append(self._loaded(piece))
            fresh += held[-1].height
        if held:
            yield _in_order(held)

    def _spilled(self, rows: pl.DataFrame) -> _Piece:
        buffer = io.BytesIO()
        rows.write_ipc(buffer)
        place = self._spill.tell(), self._spill.write(buffer.getbuffer())
        return _Piece(rows["ts"][0], place)

    def _loaded(self, piece: _Piece) -> pl.DataFrame:
        if isinstance(piece.content, pl.DataFrame):
            return piece.content
        offset, length = piece.content
        self._spill.seek(offset)
        return pl.read_ipc(self._spill.read(length))


@contextmanager
def timeline_of(frames: Iterable[pl.DataFrame]) -> Iterator[Timeline]:
    """Reads all the frames. The spill file has no name, so no way of ending can leave it behind."""
    with tempfile.TemporaryFile() as spill:
        yield Timeline(frames, spill)


def next_window(rows: pl.DataFrame, before: pl.DataFrame | None) -> Window:
    rows = rows.with_columns(
        who=pl.col("user").hash(), is_copy=~pl.struct(IDENTITY).hash().is_first_distinct()
    )
    return Window(rows, rows.clear() if before is None else before)


def recent_rows(window: Window) -> pl.DataFrame:
    """What the next window will have `before` it."""
    is_recent = (pl.col("ts") >= window.rows["ts"][-1] - LOOK_BACK) & ~pl.col("is_copy")
    return pl.concat([window.before.filter(is_recent), window.rows.filter(is_recent)])


def _sorted_pieces(frames: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    return _in_order(frames).iter_slices(PIECE_ROWS) if frames else iter(())


def _in_order(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames).sort(ORDER)
