"""Finished visits as the record that the other stages read."""

import io

import polars as pl

from revisit_tools.sources.rows import SECOND, to_seconds
from revisit_tools.stream.record import INGESTED_FIELDS


def to_json_lines(visits: pl.DataFrame) -> bytes:
    """Without the fields that are null, and with whole seconds as integers."""
    if visits.is_empty():
        return b""
    # Polars writes every row alike, so rows of each shape are written apart.
    marks = [pl.col("ts") % SECOND == 0, *(pl.col(name).is_null() for name in INGESTED_FIELDS)]
    shape = pl.sum_horizontal(mark * 2**place for place, mark in enumerate(marks))
    alike = visits.with_columns(shape=shape).with_row_index().partition_by("shape")
    lines = pl.concat(rows.select("index", text=_as_json(rows)) for rows in alike).sort("index")
    lines.select("text").write_csv(file := io.BytesIO(), include_header=False, quote_style="never")
    return file.getvalue()


def _as_json(alike: pl.DataFrame) -> pl.Expr:
    first, ts = alike.row(0, named=True), pl.col("ts")
    seconds = to_seconds(ts) if first["ts"] % SECOND else ts // SECOND
    given = [name for name in INGESTED_FIELDS[1:] if first[name] is not None]
    return pl.struct(seconds, *given).struct.json_encode()
