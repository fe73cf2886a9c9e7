"""A history from wherever it is kept: a stream of ours, a store, a browser or an export."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import STDIN
from revisit_tools.stream.jsonl import read
from revisit_tools.stream.record import Stream


def read_history(sources: Sequence[str]) -> Stream:
    """One stream of ours keeps its sessions and trails. All else goes through `ingest`."""
    if len(sources) == 1 and _is_stream(sources[0]):
        return read(*sources)
    from revisit_tools.sources.ingest import ingest

    return ingest(*sources)


def _is_stream(source: str) -> bool:
    path = Path(source)
    if source == STDIN or path.is_fifo():  # a look at these would use them up
        return True
    with suppress(DataError):
        return path.is_file() and any(read(source))
    return False
