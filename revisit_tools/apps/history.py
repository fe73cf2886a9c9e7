"""Visits from wherever they are kept: a stream of ours, a store, a browser, a log or an export."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import orjson

from revisit_tools.stream.batch import Batch
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import STDIN, read_blocks, whole_lines
from revisit_tools.stream.jsonl import read
from revisit_tools.stream.streams import Stream

_ENOUGH_TO_TELL = 1 << 16  # bytes


def read_history(sources: Sequence[str]) -> Stream:
    """Streams of ours keep their sessions, trails and offers. All else goes through `ingest`."""
    return Stream(_batches(sources))


def _batches(sources: Sequence[str]) -> Iterator[Batch]:
    if all(map(_is_stream, sources)):
        yield from read(*sources).batches
        return
    from revisit_tools.store.ingest import ingest

    try:
        yield from ingest(*sources).batches
    except DataError as error:
        if " --" not in str(error):
            raise
        raise DataError(
            f"{error}\nThose are options of ingest: ingest SOURCE | revisit …"
        ) from None


def _is_stream(source: str) -> bool:
    path = Path(source)
    if source == STDIN or path.is_fifo():  # a look at these would use them up
        return True
    with suppress(DataError, ValueError, TypeError):
        if path.is_file():
            first_lines = next(whole_lines(read_blocks(source, _ENOUGH_TO_TELL), source), b"")
            return {"ts", "user", "url"} <= set(orjson.loads(first_lines.partition(b"\n")[0]))
    return False
