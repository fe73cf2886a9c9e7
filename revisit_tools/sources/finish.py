"""Step 3 of 3: rows to visits. This needs only the facts and each user's own rows."""

import io
from collections.abc import Iterable, Iterator

import polars as pl

from revisit_tools.sources import hosts
from revisit_tools.sources.background import with_background
from revisit_tools.sources.facts import Facts
from revisit_tools.sources.filters import is_filtered
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import IS_PAGE, SECOND, reason, to_seconds
from revisit_tools.sources.timeline import Window
from revisit_tools.stream.record import INGESTED_FIELDS


def finish(
    windows: Iterable[Window], facts: Facts, options: Options, ledger: Ledger | None = None
) -> Iterator[pl.DataFrame]:
    """Frames of visits in time order, for `to_json_lines`."""
    ledger = ledger or Ledger()
    own = hosts.own_hosts(facts.hosts, options.sites)
    origins = hosts.origins(facts.hosts)
    is_robot = (pl.col("kind") == "robot") | (
        (pl.col("kind") == "request") & pl.col("who").is_in(facts.robots.robots().implode())
    )
    why = reason(
        duplicate=pl.col("is_copy"),
        robot=is_robot & (not options.keep_robots),
        background=pl.col("is_background"),
        filtered=is_filtered(options),
    )
    for window in windows:
        pages = window.rows.filter(IS_PAGE)
        visits = ledger.sift(with_background(pages, window.before), why)
        ledger.visits += visits.height
        yield hosts.with_links(visits, own, origins).select(INGESTED_FIELDS)


def to_json_lines(visits: pl.DataFrame) -> bytes:
    """Without the fields that are null, and with whole seconds as integers."""
    if visits.is_empty():
        return b""
    # Polars writes every row alike, so rows of each shape are written apart.
    marks = [pl.col("ts") % SECOND == 0, *(pl.col(name).is_null() for name in visits.columns)]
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
