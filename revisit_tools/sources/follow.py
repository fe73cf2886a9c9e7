"""Visits from a log that is still being written, each as soon as its line has come."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from revisit_tools.sources.cleaning.files import clean_place
from revisit_tools.sources.cleaning.filters import is_filtered
from revisit_tools.sources.judging.facts import gather_facts
from revisit_tools.sources.judging.finish import finish
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.reading.places import Place
from revisit_tools.sources.records import to_json_lines
from revisit_tools.sources.timeline import Window
from revisit_tools.stream.pipes import PAUSE

_LONG_AGO = -(2**62)


def follow(source: str, options: Options, ledger: Ledger | None = None) -> Iterator[bytes]:
    """Chunks of JSON lines. The site's hosts are learnt on the way; no one is judged by conduct."""
    ledger = ledger or Ledger()
    is_filtered(options)
    facts = unjudged = gather_facts([])
    before, latest, interruption = None, _LONG_AGO, None
    with ledger.kept_for(options):
        try:
            for rows in clean_place(Place(source), options, ledger, live=True):
                if rows.is_empty():
                    continue
                window = _without_repeats(Window.of(rows, before))
                before = window.recent().rechunk()
                facts = replace(facts + gather_facts([window]), robots=unjudged.robots)
                as_they_came = window._replace(rows=window.rows.sort("line"))
                for visits in finish([as_they_came], facts, options, ledger):
                    times = visits["ts"].cum_max().clip(latest)
                    ledger.late += int((times > visits["ts"]).sum())
                    latest = max([latest, *times.tail(1)])
                    yield to_json_lines(visits.with_columns(times))
                yield PAUSE
        except (KeyboardInterrupt, SystemExit) as stop:
            interruption = stop  # the usual way to end, so the account is still given
        ledger.warn()
    if interruption:
        raise interruption


def _without_repeats(window: Window) -> Window:
    """Unlike a timeline's, these windows can overlap in time."""
    was_seen = pl.col("key").is_in(window.before["key"].implode())
    return window._replace(rows=window.rows.with_columns(pl.col("is_copy") | was_seen))
