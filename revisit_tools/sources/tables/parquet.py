"""Parquet files with a time and a URL column."""

from collections.abc import Iterator

import polars as pl

from revisit_tools.sources.reading.inputs import Input, Job
from revisit_tools.sources.tables.columns import needed_columns
from revisit_tools.sources.tables.table import read_table
from revisit_tools.stream.errors import DataError

_ROWS_AT_A_TIME = 100_000


def recognises(source: Input) -> bool:
    return source.head.startswith(b"PAR1")


def read(source: Input) -> Iterator[Job]:
    with source.seekable() as file:
        try:
            table = pl.scan_parquet(file)
            schema = table.collect_schema()
            columns = needed_columns(schema, source)
            texts = {field: _as_text(name, schema[name]) for field, name in columns.items()}
            table = table.select(**texts, line=pl.row_index().cast(pl.Int64) + 1)
            batches = table.collect_batches(chunk_size=_ROWS_AT_A_TIME)
            yield from read_table((batch.clone for batch in batches), columns, source)
        except pl.exceptions.PolarsError as error:
            cause = str(error).partition("\n")[0]
            raise DataError(f"{source.name}: it cannot be read as Parquet ({cause})") from None


def _as_text(name: str, kind: pl.DataType) -> pl.Expr:
    column = pl.selectors.by_name(name).as_expr()
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        column = column.dt.epoch("us")
    return column.cast(pl.String)
