"""A stream that can be read more than once."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from revisit_tools.stream.jsonl import decode, encode
from revisit_tools.stream.record import Batch, Stream


class Spool:
    """Every reading gives fresh dicts, so a stage may change them."""

    def __init__(self, stream: Stream, file: BinaryIO) -> None:
        self._file = file
        self._sizes = [file.write(chunk) for chunk in encode(stream)]

    def __iter__(self) -> Iterator[Batch]:
        self._file.seek(0)
        return decode(map(self._file.read, self._sizes))


@contextmanager
def spooled(stream: Stream) -> Iterator[Spool]:
    """The file is private and has no name, so no way of ending can leave it behind."""
    with tempfile.TemporaryFile() as file:
        yield Spool(stream, file)
