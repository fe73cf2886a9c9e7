"""Any number of rows in time order, in bounded memory: an external sort that can be read again."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import polars as pl

from revisit_tools.sources.rows import KEY, MINUTE, ORDER

LOOK_BACK = 10 * MINUTE  # no rule looks further into a visitor's past than this

MEMORY_BYTES = 128 << 20  # with more rows than this, all go to disk
RUN_BYTES = 12 << 20  # sorted at a time
PIECE_ROWS = 16_000  # what is held of each run while they are merged
WINDOW_ROWS = 64_000


class Window(NamedTuple):
    """Consecutive rows. Equal times are never parted, so a row's copies are all here."""

    rows: pl.DataFrame  # with `key`, `is_copy`, and `who`, a hash of the user
    before: pl.DataFrame  # the rows of the LOOK_BACK before these

    @classmethod
    def of(cls, rows: pl.DataFrame, before: pl.DataFrame | None) -> "Window":
        rows = (
            rows.with_columns(KEY, who=pl.col("user").hash())
            .sort(ORDER)
            .with_columns(is_copy=~pl.col("key").is_first_distinct())
        )
        return cls(rows, rows.clear() if before is None else before)

    def recent(self) -> pl.DataFrame:
        """What the next window has `before` it."""
        is_recent = (pl.col("ts") >= self.rows["ts"][-1] - LOOK_BACK) & ~pl.col("is_copy")
        return pl.concat([self.before.filter(is_recent), self.rows.filter(is_recent)])


@dataclass
class _Piece:
    first_time: int
    content: pl.DataFrame | tuple[int, int]  # or its offset and length in the spill file


class Timeline:
    def __init__(self, frames: Iterable[pl.DataFrame], spill: BinaryIO) -> None:
        self._spill = spill
        self._pieces: list[_Piece] = []
        size = spilled = 0
        for run in _runs(frames):
            self._pieces += [_Piece(rows["ts"][0], rows) for rows in run.iter_slices(PIECE_ROWS)]
            size += int(run.estimated_size())
            if size > MEMORY_BYTES:
                for piece in self._pieces[spilled:]:
                    self._put_away(piece)
                spilled = len(self._pieces)
        self._pieces.sort(key=lambda piece: piece.first_time)

    def windows(self) -> Iterator[Window]:
        before = None
        for rows in self._merged():
            window = Window.of(rows, before)
            yield window
            before = window.recent()

    def _merged(self) -> Iterator[pl.DataFrame]:
        held: list[pl.DataFrame] = []  # each in time order
        fresh = 0
        for piece in self._pieces:
            if fresh >= WINDOW_ROWS:
                # Every row that is earlier than this piece has been loaded by now.
                cuts = [(rows, rows["ts"].search_sorted(piece.first_time, "left")) for rows in held]
                if ready := [rows.head(cut) for rows, cut in cuts if cut]:
                    yield pl.concat(ready)
                held, fresh = [rows.slice(cut) for rows, cut in cuts if cut < rows.height], 0
            held.append(self._rows_of(piece))
            fresh += held[-1].height
        if held:
            yield pl.concat(held)

    def _put_away(self, piece: _Piece) -> None:
        buffer = io.BytesIO()
        self._rows_of(piece).write_ipc(buffer)
        try:
            piece.content = self._spill.tell(), self._spill.write(buffer.getbuffer())
        except OSError as error:
            error.filename = f"{tempfile.gettempdir()} (TMPDIR names another folder to sort in)"
            raise

    def _rows_of(self, piece: _Piece) -> pl.DataFrame:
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


def _runs(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held, size = [], 0
    for frame in frames:
        held.append(frame)
        size += int(frame.estimated_size())
        if size >= RUN_BYTES:
            yield pl.concat(held).sort("ts")
            held, size = [], 0
    if held:
        yield pl.concat(held).sort("ts")
