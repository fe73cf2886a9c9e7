"""A common or combined log as Docker keeps it on disk, each line wrapped in JSON."""

from collections.abc import Iterator

import polars as pl

from revisit_tools.sources.inputs import Input, Job
from revisit_tools.sources.json_lines import decode, sample_objects
from revisit_tools.sources.logs import combined, common
from revisit_tools.sources.logs.ncsa import NcsaLayout


def recognises(source: Input) -> bool:
    return any({"log", "stream"} <= value.keys() for value in sample_objects(source))


def read(source: Input) -> Iterator[Job]:
    sample = [str(value.get("log")).rstrip() for value in sample_objects(source)]
    layout = NcsaLayout(combined.ENDING, source, sample)
    if not layout.fits_sample():
        layout = NcsaLayout(common.ENDING, source, sample)

    def parse(lines: pl.DataFrame) -> pl.DataFrame:
        unwrapped = decode(lines, {"log": (("log",), False)})
        text = pl.coalesce(pl.col("$log").str.strip_chars_end(), "text")
        return layout.parse(unwrapped.select("line", text=text))

    return source.jobs(parse)
