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
from revisit_tools.stream.files import STDIN, Source, name_of, read_blocks, replacing, whole_lines
from revisit_tools.stream.record import Batch, Record, Stream, Visit

# A stage that fails midway ends its output with this. To jq it is white space; to the next stage
# it says that what came before is not the whole stream.
FAILURE_MARK = b"\t \t \t"

_BLOCK_BYTES = 1 << 16  # small enough for a batch to stay in the processor's cache


def read(*sources: Source) -> Iterator[Batch]:
    """Checked batches of visits from JSON lines files, plain or compressed, or else from stdin."""
    checker = Checker()
    for source in sources or [STDIN]:
        name, first_line = name_of(source), 1
        for chunk in whole_lines(read_blocks(source, _BLOCK_BYTES), name):
            if chunk == FAILURE_MARK:
                raise DataError("an earlier stage failed, so the input is incomplete")
            lines = chunk.split(b"\n")
            place = partial(_place, name, first_line, lines)
            if batch := checker.check(_parse(lines, place), place):
                yield batch
            first_line += len(lines) - 1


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
