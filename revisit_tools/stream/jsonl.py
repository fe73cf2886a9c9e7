"""JSON lines to batches of visits, and back."""

import codecs
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import orjson

from revisit_tools.stream.checking import Checker
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import STDIN, Source, name_of, read_blocks, whole_lines
from revisit_tools.stream.record import Batch, Record, Stream, Visit
from revisit_tools.stream.replacing import replacing

CUT_OFF = "the last line is cut off, so the input is incomplete; did an earlier stage fail?"

_BLOCK_BYTES = 1 << 16  # small enough for a batch to stay in the processor's cache


def read(*sources: Source) -> Iterator[Batch]:
    """Checked batches of visits from JSON lines files, plain or compressed, or else from stdin."""
    checker = Checker()
    for source in sources or [STDIN]:
        name, first_line = name_of(source), 1
        for chunk in whole_lines(read_blocks(source, _BLOCK_BYTES), name):
            if is_cut_off(chunk):
                raise DataError(f"{name}: {CUT_OFF}")
            lines = chunk.split(b"\n")
            place = partial(_place, name, first_line, lines)
            if (batch := checker.check(_parse(lines, place), place)) or not chunk:
                yield batch  # an empty one is a pause
            first_line += len(lines) - 1


def is_cut_off(chunk: bytes) -> bool:
    """Whether the chunk ends in the middle of a record, as the output of a failed stage does."""
    if not (last := chunk[chunk.rfind(b"\n") + 1 :]).startswith(b"{"):
        return False
    try:
        orjson.loads(last)
    except orjson.JSONDecodeError as error:
        return "end of data" in error.msg
    return False


def batched(visits: Iterable[Visit], size: int = 1024) -> Iterator[Batch]:
    """Checked batches of copies of your own dicts, which must be in time order."""
    checker, copies = Checker(), map(dict, visits)
    for first in count(1, size):
        if not (batch := list(islice(copies, size))):
            return
        yield checker.check(batch, partial(_numbered, first))


def encode(stream: Stream) -> Iterator[bytes]:
    """One chunk of JSON lines per batch."""
    dumps, option = orjson.dumps, orjson.OPT_APPEND_NEWLINE
    for batch in stream:
        chunk = bytearray()
        try:
            for record in batch:
                chunk += dumps(record, None, option)
        except orjson.JSONEncodeError as error:
            raise DataError(f"a record cannot be written as JSON: {error}") from error
        yield bytes(chunk)


def write(stream: Stream, path: Source) -> None:
    """Save the stream as JSON lines. The file changes only if the whole stream can be had."""
    with replacing(Path(path)) as file:
        file.writelines(encode(stream))


def decode(chunks: Iterable[bytes]) -> Iterator[list[Record]]:
    """The records in chunks of JSON lines that this package wrote, unchecked."""
    return (list(map(orjson.loads, chunk.splitlines())) for chunk in chunks)


def _parse(lines: list[bytes], place: partial[str]) -> list[Any]:
    parsed: list[Any] = []
    try:
        parsed.extend(map(orjson.loads, filter(bytes.strip, lines)))
    except orjson.JSONDecodeError as error:
        advice = "raw logs, histories and tables go through ingest first"
        if lines[0].startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            advice = "the file is UTF-16, so save it as UTF-8"
        raise DataError(
            f"{place(len(parsed))}: not a line of JSON ({error.msg}); {advice}"
        ) from None
    return parsed


def _place(name: str, first_line: int, lines: list[bytes], index: int) -> str:
    numbers = [number for number, line in enumerate(lines, first_line) if line.strip()]
    return f"{name}, line {numbers[index]}"


def _numbered(first: int, index: int) -> str:
    return f"visit {first + index}"
