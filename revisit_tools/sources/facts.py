"""Step 2 of 3: what only the whole of a log can tell, namely its own hosts and who is no person."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from revisit_tools.sources import hosts, robots
from revisit_tools.sources.frames import in_threads, run
from revisit_tools.sources.timeline import LOOK_BACK, Window

_TABLES_BETWEEN_SUMS = 16


@dataclass(frozen=True)
class Facts:
    """Small tables of counts. Those of two inputs add up, if no user is in both."""

    hosts: pl.DataFrame
    robots: robots.Suspects

    def __add__(self, other: "Facts") -> "Facts":
        return Facts(hosts.total([self.hosts, other.hosts]), self.robots + other.robots)


def gather_facts(windows: Iterable[Window]) -> Facts:
    by_host, by_visitor = [hosts.NO_COUNTS], [robots.NO_COUNTS]
    for host_counts, visitor_counts in in_threads(_count, windows):
        by_host.append(host_counts)
        by_visitor.append(visitor_counts)
        if len(by_host) > _TABLES_BETWEEN_SUMS:
            by_host, by_visitor = [hosts.total(by_host)], [robots.total(by_visitor)]
    return Facts(hosts.total(by_host), robots.suspects(robots.total(by_visitor)))


def _count(window: Window) -> tuple[pl.DataFrame, pl.DataFrame]:
    steps = _steps(window)
    return hosts.count(steps), robots.count(steps)


def _steps(window: Window) -> pl.DataFrame:
    """A log's rows, visitor by visitor, each with what that visitor's page before it was."""
    is_request = pl.col("kind") == "request"

    def earlier(value: pl.Expr) -> pl.Expr:
        return pl.when(is_request).then(value).forward_fill().shift()

    is_recent = (earlier(pl.col("who")) == pl.col("who")) & (
        pl.col("ts") - earlier(pl.col("ts")) <= LOOK_BACK
    )
    both = [window.before.with_columns(is_new=False), window.rows.with_columns(is_new=True)]
    return run(
        pl.concat(both)
        .lazy()
        .filter(~pl.col("is_copy"), pl.col("kind").is_in(["request", "asset", "robots.txt"]))
        .select("ts", "who", "kind", "url", "referrer", "via", "transition", "is_new")
        .sort("who", maintain_order=True)
        .with_columns(
            is_request=is_request,
            after_a_page=is_recent.fill_null(False),
            # The referrer is the page just read, and not what led there as well.
            followed_link=(
                is_recent
                & (pl.col("referrer") == earlier(pl.col("url")))
                & (pl.col("referrer") != pl.col("url"))
            ).fill_null(False),
        )
        .pipe(robots.with_bursts)
        .filter("is_new")
    )
