"""A common, combined or JSON log as Docker keeps it on disk, each line wrapped in JSON."""

from collections.abc import Iterator

import polars as pl

from revisit_tools.sources.logs import combined, common, json_log
from revisit_tools.sources.reading.inputs import Input, Job
from revisit_tools.sources.reading.json_lines import decode, sample_objects


def recognises(source: Input) -> bool:
    return any({"log", "stream"} <= value.keys() for value in sample_objects(source))


def read(source: Input) -> Iterator[Job]:
    source.unwrap(_unwrapped)
    if json_log.recognises(source):
        return json_log.read(source)
    return combined.read(source) if combined.recognises(source) else common.read(source)


def _unwrapped(lines: pl.DataFrame) -> pl.DataFrame:
    inner = pl.col("$log").str.strip_chars_end()
    return decode(lines, {"log": (("log",), False)}).select("line", text=pl.coalesce(inner, "text"))
