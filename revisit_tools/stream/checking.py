"""What makes a stream valid. Checks run a column at a time, which keeps the loops in C."""

from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import Any, TypeAlias

from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import TRANSITIONS, Batch

_Expected: TypeAlias = tuple[set[type], str]

_TEXT: _Expected = ({str}, "text")
_WHOLE: _Expected = ({int}, "a whole number")
_FIELDS: dict[str, _Expected] = {
    "ts": ({int, float}, "a number of Unix seconds"),
    "user": _TEXT,
    "url": _TEXT,
    "title": _TEXT,
    "referrer": _TEXT,
    "transition": _TEXT,
    "session": _WHOLE,
    "trail": _WHOLE,
    "start": ({bool}, "true or false"),
    "offers": ({dict}, "an object"),
    "scores": ({dict}, "an object"),
    "reasons": ({dict}, "an object"),
}
_YEAR_1900, _YEAR_10000 = -2208988800, 253402300800


class Checker:
    """Checks the batches of one stream in turn."""

    def __init__(self) -> None:
        self._required: list[str] = []
        self._latest = float("-inf")

    def check(self, batch: list[Any], place: Callable[[int], str]) -> Batch:
        """Return the batch, or raise about its first bad visit, which `place` locates by index."""
        if batch and self._fault(batch):
            for index, visit in enumerate(batch):
                if fault := self._fault([visit]):
                    raise DataError(f"{place(index)}: {fault}")
        return batch

    def _fault(self, batch: list[Any]) -> str | None:
        """What is wrong. The words are exact for a batch of one."""
        if not _all_of(dict, batch):
            return "this is not a JSON object; each line must hold one visit"
        if not self._required:
            # The first visit decides which fields the stream brings and which are derived.
            given = [f for f in ("session", "trail", "start") if batch[0].get(f) is not None]
            self._required = ["ts", "user", "url", *given]
        present = set().union(*batch)
        columns: dict[str, list[Any]] = {
            field: list(map(dict.get, batch, repeat(field)))
            for field in _FIELDS
            if field in present or field in self._required
        }
        for field, column in columns.items():
            if fault := self._column_fault(field, column):
                return fault
        return self._time_fault(columns["ts"])

    def _column_fault(self, field: str, column: list[Any]) -> str | None:
        types, expected = _FIELDS[field]
        found = set(map(type, column))
        if type(None) in found and field in self._required:
            return f'"{field}" is missing; every visit needs it (pipe other input through ingest)'
        if not found <= {*types, type(None)}:
            return f'"{field}" must be {expected}, not {column[0]!r:.60}'
        if field == "transition" and not set(column) <= {*TRANSITIONS, None}:
            return f'"transition" must be one of {", ".join(TRANSITIONS)}, not {column[0]!r:.60}'
        if field == "offers" and not _well_nested(column):
            return '"offers" must look like {"next": {"my-model": ["/a", "/b"]}}'
        return None

    def _time_fault(self, times: list[float]) -> str | None:
        if times[0] < self._latest or times != sorted(times):
            return "this visit is earlier than the one before; pipe the input through ingest"
        if times[0] < _YEAR_1900 or times[-1] >= _YEAR_10000:
            return f'"ts" must be in Unix seconds, not {times[0]}; ingest converts other units'
        self._latest = times[-1]
        return None


def _all_of(kind: type, values: Iterable[Any]) -> bool:
    return set(map(type, values)) <= {kind}


def _well_nested(offers: list[Any]) -> bool:
    try:
        by_model = filter(None, chain.from_iterable(map(dict.values, filter(None, offers))))
        lists = list(filter(None, chain.from_iterable(map(dict.values, by_model))))
    except TypeError:
        return False
    return _all_of(list, lists) and _all_of(str, chain.from_iterable(lists))
