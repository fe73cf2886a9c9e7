"""Robots that pose as browsers, told by what they do. In doubt, a visitor is a person.

The chief sign is never loading a style, script or image. A full cache looks the same, so it always
takes a second sign.
"""

from dataclasses import dataclass

import polars as pl

from revisit_tools.sources.frames import run
from revisit_tools.sources.rows import SECOND

_BURST_PAGES, _BURST_TIME = 10, 5 * SECOND
_SEVERAL_PAGES, _COUNTLESS_PAGES = 5, 100
_ENOUGH_VISITORS = 20  # to say what is usual on a site, or on one of its pages
_RARELY = 0.2

_COUNTS = ("pages", "links", "assets", "rules", "bursts", "echoes")
NO_COUNTS = pl.DataFrame(
    schema={"who": pl.UInt64} | dict.fromkeys(_COUNTS, pl.UInt32) | {"entry": pl.UInt64}
)


@dataclass(frozen=True)
class Suspects:
    visitors: pl.DataFrame  # `who`, their `entry` page, `is_blatant` and `is_aimless`
    entries: pl.DataFrame  # for each `entry`, its `visitors` and how many of them were `loaders`
    browsing: int  # how many visitors followed a link
    browsing_loaders: int  # and loaded assets

    def __add__(self, other: "Suspects") -> "Suspects":
        return Suspects(
            pl.concat([self.visitors, other.visitors]),
            pl.concat([self.entries, other.entries]).group_by("entry").sum(),
            self.browsing + other.browsing,
            self.browsing_loaders + other.browsing_loaders,
        )

    def robots(self) -> pl.Series:
        """The `who` of each."""
        is_robot = pl.col("is_blatant")
        # Where a CDN serves the assets, or referrers are not logged, the lack of them says nothing.
        if _ENOUGH_VISITORS <= self.browsing < 2 * self.browsing_loaders:
            visitors, loaders = pl.col("visitors"), pl.col("loaders")
            baits = self.entries.filter(visitors >= _ENOUGH_VISITORS, loaders < _RARELY * visitors)
            is_robot |= pl.col("is_aimless") | pl.col("entry").is_in(baits["entry"].implode())
        return self.visitors.filter(is_robot)["who"]


def ends_burst() -> pl.Expr:
    """For steps in order of visitor and time."""
    who, ts, back = pl.col("who"), pl.col("ts"), _BURST_PAGES - 1
    return (who == who.shift(back)) & (ts - ts.shift(back) <= _BURST_TIME)


def count(steps: pl.DataFrame) -> pl.DataFrame:
    kind = pl.col("kind")
    counts = steps.lazy().select(
        "who",
        pages=kind == "request",
        links="followed_link",
        assets=kind == "asset",
        rules=kind == "robots.txt",
        bursts="ends_burst",
        echoes=(pl.col("source") == pl.col("page")) & ~pl.col("after_page").fill_null(False),
        entry="page",
    )
    return _by_visitor(counts)


def total(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """The tables must be in order of time."""
    return _by_visitor(pl.concat(tables).lazy())


def suspects(counts: pl.DataFrame) -> Suspects:
    pages, links, assets, rules, bursts, echoes = map(pl.col, _COUNTS)
    counts = counts.filter(pages > 0)
    is_busy = pages >= _SEVERAL_PAGES
    is_blatant = (assets == 0) & is_busy & ((rules > 0) | (bursts >= _RARELY * pages))
    is_crawling = is_busy & (links < _RARELY * pages)
    is_aimless = (assets == 0) & (is_crawling | (rules > 0) | (echoes > 0))
    is_aimless |= (pages >= _COUNTLESS_PAGES) & (links == 0)
    is_bare = (assets == 0) & (links == 0)
    browsing = counts.filter(links > 0)
    return Suspects(
        counts.filter(is_blatant | is_aimless | is_bare).select(
            "who", "entry", is_blatant=is_blatant, is_aimless=is_aimless
        ),
        counts.group_by("entry").agg(visitors=pl.len(), loaders=(assets > 0).sum()),
        browsing.height,
        browsing.filter(assets > 0).height,
    )


def _by_visitor(counts: pl.LazyFrame) -> pl.DataFrame:
    return run(
        counts.group_by("who").agg(pl.sum(*_COUNTS), pl.col("entry").first(ignore_nulls=True))
    )
