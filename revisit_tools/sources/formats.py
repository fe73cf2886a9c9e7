"""The formats that can be read, in the order in which they are tried on a file."""

from typing import NamedTuple


class Format(NamedTuple):
    family: str  # the folder of its reader
    module: str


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
