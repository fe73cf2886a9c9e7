"""Visits from a log that is still being written, each as soon as its line has come."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from revisit_tools.sources.clean import clean_place
from revisit_tools.sources.facts import gather_facts
from revisit_tools.sources.filters import is_filtered
from revisit_tools.sources.finish import finish, to_json_lines
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.opening import Place
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import IDENTITY, ORDER
from revisit_tools.sources.timeline import next_window, recent_rows

log = logging.getLogger(__name__)


def follow(source: str, options: Options, ledger: Ledger | None = None) -> Iterator[bytes]:
    """Chunks of JSON lines. The site's hosts are learnt on the way; no one is judged by conduct."""
    ledger = ledger or Ledger()
    is_filtered(options)
    facts = unjudged = gather_facts([])
    before, latest, late = None, None, 0
    with ledger.kept_for(options):
        try:
            for rows in clean_place(Place(source), options, ledger, live=True):
                if ledger.first_malformed and not ledger.warnings:
                    ledger.warnings[""] = None
                if rows.is_empty():
                    continue
                window = next_window(rows.sort(ORDER), before)
                seen = window.before.select(pl.struct(IDENTITY).hash()).to_series()
                is_copy = pl.col("is_copy") | pl.struct(IDENTITY).hash().is_in(seen.implode())
                window = window._replace(rows=window.rows.with_columns(is_copy=is_copy))
                before = recent_rows(window).rechunk()
                facts = replace(facts + gather_facts([window]), robots=unjudged.robots)
                for visits in finish([window], facts, options, ledger):
                    if latest is not None:
                        late += int((visits["ts"] < latest).sum())
                        visits = visits.with_columns(pl.col("ts").clip(latest))
                    latest = visits["ts"][-1] if visits.height else latest
                    yield to_json_lines(visits)
        finally:
            ledger.warn()
            if late:
                log.info("%s late lines took the time of the visit before them", f"{late:,}")
