"""The formats that can be read, in the order in which they are tried on a file."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

if TYPE_CHECKING:
    from revisit_tools.sources.inputs import Input, Job


class Reader(Protocol):
    """What the module of a format provides."""

    def recognises(self, source: "Input") -> bool: ...

    def read(self, source: "Input") -> "Iterator[Job]":
        """Requests if the format is a log, or else visits; see `cleaning` for their columns."""


class Format(NamedTuple):
    family: str
    module: str

    @property
    def reader(self) -> Reader:
        return cast(Reader, import_module(f"revisit_tools.sources.{self.family}.{self.module}"))


FORMATS = {
    "chromium": Format("browsers", "chromium"),
    "firefox": Format("browsers", "firefox"),
    "safari": Format("browsers", "safari"),
    "parquet": Format("tables", "parquet"),
    "custom": Format("logs", "custom"),
    "safari-export": Format("browsers", "safari_export"),
    "takeout": Format("browsers", "takeout"),
    "json": Format("tables", "json_array"),
    "docker": Format("logs", "docker"),
    "json-log": Format("logs", "json_log"),
    "jsonl": Format("tables", "jsonl"),
    "w3c": Format("logs", "w3c"),
    "combined": Format("logs", "combined"),
    "common": Format("logs", "common"),
    "aws": Format("logs", "aws"),
    "squid": Format("logs", "squid"),
    "csv": Format("tables", "delimited"),
}
