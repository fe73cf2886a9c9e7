"""What makes a stream valid."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
import orjson
from msgspec import UNSET

from revisit_tools.stream.batch import LINE_END, Batch
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import SEGMENT_FIELDS, TRANSITIONS, Fields, Visit

_KINDS = {
    "ts": "a number of Unix seconds",
    "transition": f"one of {', '.join(TRANSITIONS)}",
    "session": "a whole number",
    "trail": "a whole number",
    "start": "true or false",
    "offers": 'like {"next": {"mine": ["/a"]}}',
    "padded": 'like {"next": {"mine": 2}}',
    "scores": "an object",
    "reasons": "an object",
}
_NAMED_FIELD = re.compile(r"`\$\.(\w+)|required field `(\w+)")
_MISSING = '"{}" is missing; every visit needs it (pipe other input through ingest)'
_YEAR_1900, _YEAR_10000 = -2208988800, 253402300800
_DECODER = msgspec.json.Decoder(Fields)


class Checker:
    """Makes the batches of one stream in turn, or raises about the first bad visit."""

    def __init__(self) -> None:
        self._brought: list[str] | None = None  # the first visit decides
        self._latest = float("-inf")

    def of_lines(self, chunk: bytes, name: str, numbers: range) -> Batch:
        """`numbers` are those of the lines that end in the chunk."""
        with suppress(ValueError, RecursionError):
            if not chunk.isascii():
                chunk.decode()  # msgspec does not look into the fields that it skips
            *lines, rest = chunk.split(LINE_END)
            if len(lines) == len(numbers) and not rest:
                visits = _DECODER.decode_lines(chunk)
            else:
                lines = [line for line in map(bytes.strip, chunk.split(b"\n")) if line]
                visits, lines = list(map(_DECODER.decode, lines)), [line[:-1] for line in lines]
            if len(visits) == len(lines) and not self._fault(batch := Batch(visits, lines=lines)):
                return batch
        raise self._first_fault(_parsed(chunk, name, numbers.start))

    def of_dicts(self, visits: list[Visit], first: int) -> Batch:
        with suppress(msgspec.ValidationError):
            batch = Batch(msgspec.convert(visits, list[Fields]), dicts=visits)
            if not self._fault(batch):
                return batch
        raise self._first_fault((f"visit {n}", visit) for n, visit in enumerate(visits, first))

    def _first_fault(self, placed: Iterable[tuple[str, Any]]) -> DataError:
        place = "the input"
        for place, visit in placed:
            try:
                fault = self._fault(Batch([msgspec.convert(visit, Fields)]))
            except msgspec.ValidationError as error:
                fault = _in_words(error, visit)
            if fault:
                return DataError(f"{place}: {fault}")
        return DataError(f"{place}: this line, or one shortly before it, is nested too deep")

    def _fault(self, batch: Batch) -> str | None:
        """What is wrong. The words are exact for a batch of one."""
        if not batch:
            return None
        if self._brought is None:
            self._brought = list(filter(batch.has, SEGMENT_FIELDS))
        for field in self._brought:
            if not {None, UNSET}.isdisjoint(batch.column(field)):
                return _MISSING.format(field)
        times = batch.column("ts")
        if times[0] < self._latest or times != sorted(times):
            return "this visit is earlier than the one before; pipe the input through ingest"
        if not _YEAR_1900 <= times[0] <= times[-1] < _YEAR_10000:
            return f'"ts" must be in Unix seconds, not {times[0]}; ingest converts other units'
        self._latest = times[-1]
        return None


def _parsed(chunk: bytes, name: str, first_line: int) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(chunk.split(b"\n"), first_line):
        place = f"{name}, line {number}"
        try:
            if line.strip():
                yield place, orjson.loads(line)
        except orjson.JSONDecodeError as error:
            advice = "raw logs, histories and tables go through ingest first"
            if chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                advice = "the file is UTF-16, so save it as UTF-8"
            raise DataError(f"{place}: not a line of JSON ({error.msg}); {advice}") from None


def _in_words(error: msgspec.ValidationError, visit: Any) -> str:
    if not (named := _NAMED_FIELD.search(str(error))) or not isinstance(visit, dict):
        return "this is not a JSON object; each line must hold one visit"
    field = named[1] or named[2]
    if visit.get(field) is None:
        return _MISSING.format(field)
    return f'"{field}" must be {_KINDS.get(field, "text")}, not {visit[field]!r:.60}'
