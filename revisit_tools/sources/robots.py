"""Robots that pose as browsers, told by what they do. In doubt, a visitor is a person."""

from dataclasses import dataclass

import polars as pl

from revisit_tools.sources.frames import run
from revisit_tools.sources.rows import SECOND

_BURST_PAGES, _BURST_TIME = 10, 5 * SECOND
_MANY_PAGES = 5
_PROBE = r"/wp-login\.php|/wp-admin/|/administrator/|[?&]author=\d"

_COUNTS = ("pages", "links", "assets", "rules", "bursts", "probes")
NO_COUNTS = pl.DataFrame(schema={"who": pl.UInt64} | dict.fromkeys(_COUNTS, pl.UInt32))


@dataclass(frozen=True)
class Suspects:
    visitors: pl.DataFrame  # `who`, and whether that one `is_certain` to be a robot
    browsing: int  # how many visitors followed a link
    browsing_with_assets: int

    def __add__(self, other: "Suspects") -> "Suspects":
        return Suspects(
            pl.concat([self.visitors, other.visitors]),
            self.browsing + other.browsing,
            self.browsing_with_assets + other.browsing_with_assets,
        )

    @property
    def robots(self) -> pl.Series:
        shows_assets = self.browsing >= 20 and 2 * self.browsing_with_assets > self.browsing
        return self.visitors.filter(pl.col("is_certain") | shows_assets)["who"]


def with_bursts(steps: pl.LazyFrame) -> pl.LazyFrame:
    who, ts = pl.col("who"), pl.col("ts")
    back = _BURST_PAGES - 1
    return steps.with_columns(
        ends_burst=(who == who.shift(back)) & (ts - ts.shift(back) <= _BURST_TIME)
    )


def count(steps: pl.DataFrame) -> pl.DataFrame:
    counted = steps.lazy().select(
        "who",
        pages="is_request",
        links="followed_link",
        assets=pl.col("kind") == "asset",
        rules=pl.col("kind") == "robots.txt",
        bursts="ends_burst",
        probes=pl.col("url").str.contains(_PROBE),
    )
    return run(counted.group_by("who").sum())


def total(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return run(pl.concat(tables).lazy().group_by("who").sum())


def suspects(counts: pl.DataFrame) -> Suspects:
    pages, links, assets, rules, bursts, probes = map(pl.col, _COUNTS)
    is_certain = (rules > 0) | (bursts > 0)
    is_odd = (links == 0) & ((pages >= _MANY_PAGES) | (probes > 0))
    visitors = counts.filter(assets == 0, pages > 0, is_certain | is_odd)
    browsing = counts.filter(links > 0)
    return Suspects(
        visitors.select("who", is_certain=is_certain),
        browsing.height,
        browsing.filter(assets > 0).height,
    )
