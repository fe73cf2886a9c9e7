"""Squid's native log."""

from collections.abc import Iterator

import polars as pl

from revisit_tools.sources.logs.directives import compile_format
from revisit_tools.sources.logs.layout import Layout
from revisit_tools.sources.reading.inputs import Input, Job

_NATIVE = compile_format(
    "$msec $elapsed $remote_addr $result/$status $bytes $method $url $login $hierarchy "
    "$sent_http_content_type"
)


class _SquidLayout(Layout):
    def fields(self, lines: pl.DataFrame) -> pl.LazyFrame:
        # The elapsed time is padded with spaces.
        unpadded = lines.with_columns(pl.col("text").str.replace(" +", " "))
        return super().fields(unpadded).with_columns(lines["text"])


def recognises(source: Input) -> bool:
    return _SquidLayout(_NATIVE, source).fits_sample()


def read(source: Input) -> Iterator[Job]:
    return source.jobs(_SquidLayout(_NATIVE, source).parse)
