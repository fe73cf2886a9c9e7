"""What makes a stream valid."""

import re
from collections.abc import Callable
from typing import Any, Literal

import msgspec

from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import TRANSITIONS, Batch

# Each field's type, and the words for it.
_FIELDS: dict[str, tuple[Any, str]] = {
    "ts": (float, "a number of Unix seconds"),
    "user": (str, "text"),
    "url": (str, "text"),
    "title": (str, "text"),
    "referrer": (str, "text"),
    "transition": (Literal[TRANSITIONS], f"one of {', '.join(TRANSITIONS)}"),
    "session": (int, "a whole number"),
    "trail": (int, "a whole number"),
    "start": (bool, "true or false"),
    "offers": (dict[str, dict[str, list[str] | None] | None], 'like {"next": {"mine": ["/a"]}}'),
    "scores": (dict, "an object"),
    "reasons": (dict, "an object"),
}
_NAMED_FIELD = re.compile(r"`\$\[0\]\.(\w+)|required field `(\w+)")
_YEAR_1900, _YEAR_10000 = -2208988800, 253402300800


class Checker:
    """Checks the batches of one stream in turn."""

    def __init__(self) -> None:
        self._schema: Any = None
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
        self._schema = self._schema or _schema_like(batch[0])
        try:
            times = [visit.ts for visit in msgspec.convert(batch, self._schema)]
        except msgspec.ValidationError as error:
            return _in_words(error, batch[0])
        if times[0] < self._latest or times != sorted(times):
            return "this visit is earlier than the one before; pipe the input through ingest"
        if not _YEAR_1900 <= times[0] <= times[-1] < _YEAR_10000:
            return (
                f'"ts" must be in Unix seconds, not {batch[0]["ts"]}; ingest converts other units'
            )
        self._latest = times[-1]
        return None


def _schema_like(first: Any) -> Any:
    """The first visit decides which fields the stream brings, and which are to be derived."""
    required = {"ts", "user", "url"}
    if isinstance(first, dict):
        required |= {name for name in ("session", "trail", "start") if first.get(name) is not None}
    fields: list[Any] = [
        (name, kind) if name in required else (name, kind | None, None)
        for name, (kind, _) in _FIELDS.items()
    ]
    return list[msgspec.defstruct("Visit", fields, kw_only=True, gc=False)]  # type: ignore[misc]


def _in_words(error: msgspec.ValidationError, visit: Any) -> str:
    if not (named := _NAMED_FIELD.search(str(error))) or not isinstance(visit, dict):
        return "this is not a JSON object; each line must hold one visit"
    field = named[1] or named[2]
    if visit.get(field) is None:
        return f'"{field}" is missing; every visit needs it (pipe other input through ingest)'
    return f'"{field}" must be {_FIELDS[field][1]}, not {visit[field]!r:.60}'
