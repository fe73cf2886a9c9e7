"""Step 2 of 3: what only the whole of a log can tell, namely its own hosts and who is no person."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from revisit_tools.sources.frames import in_threads, run
from revisit_tools.sources.judging import hosts, robots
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
    return hosts.count(steps, window.rows), robots.count(steps)


def _steps(window: Window) -> pl.DataFrame:
    """A log's rows, visitor by visitor, each set against that visitor's page before it."""
    who, ts, page, host, source = map(pl.col, ("who", "ts", "page", "host", "source"))
    is_request = pl.col("kind") == "request"

    def hashed(name: str) -> pl.Expr:
        return pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash())

    def earlier(value: pl.Expr) -> pl.Expr:
        return value.gather(pl.col("previous"))

    both = [window.before.with_columns(is_new=False), window.rows.with_columns(is_new=True)]
    return run(
        pl.concat(both)
        .lazy()
        .filter(~pl.col("is_copy"), pl.col("kind").is_in(["request", "asset", "robots.txt"]))
        .select(
            *("ts", "who", "kind", "via", "is_new"),
            page=hashed("url"),
            source=hashed("referrer"),
            host=hashed("via"),
            from_root=hosts.is_root(pl.col("referrer")),
        )
        .sort("who", maintain_order=True)
        .with_columns(previous=pl.when(is_request).then(pl.row_index()).forward_fill().shift())
        .with_columns(
            after_page=(earlier(who) == who) & (ts - earlier(ts) <= LOOK_BACK),
            ends_burst=robots.ends_burst(),
        )
        .with_columns(
            followed_link=(
                pl.col("after_page") & (source == earlier(page)) & (source != page)
            ).fill_null(False)
        )
        # A robot that forges a referrer sends the same one for a page and for its styles.
        .with_columns(
            loaded_styles=~is_request
            & pl.col("after_page")
            & (host.ne_missing(earlier(host)) | earlier(pl.col("followed_link")))
        )
        .filter("is_new")
    )
