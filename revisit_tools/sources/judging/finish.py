"""Step 3 of 3: rows to visits. This needs only the facts and each user's own rows."""

from collections.abc import Iterable, Iterator

import polars as pl

from revisit_tools.sources.cleaning.filters import is_filtered
from revisit_tools.sources.judging import hosts
from revisit_tools.sources.judging.background import with_background
from revisit_tools.sources.judging.facts import Facts
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import IS_PAGE, ORDER, reason
from revisit_tools.sources.timeline import Window
from revisit_tools.stream.record import INGESTED_FIELDS


def finish(
    windows: Iterable[Window], facts: Facts, options: Options, ledger: Ledger | None = None
) -> Iterator[pl.DataFrame]:
    """Frames of visits, with the fields of the record and the columns that give their `ORDER`."""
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
        yield hosts.with_links(visits, own, origins).select(*INGESTED_FIELDS, *ORDER[1:])
