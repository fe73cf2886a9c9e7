"""Telling a site's own hosts from the others among its referrers.

Most logs do not name the site. But its visitors give it away: a browser that has just got a page
names that page's host when it asks for the page's styles, or follows one of its links.
"""

from collections.abc import Sequence

import polars as pl

from revisit_tools.sources.cleaning.urls import ORIGIN, path_of, site_name
from revisit_tools.sources.frames import run
from revisit_tools.sources.rows import Transition

# The share of a host's referrals that must speak for it. Robots that forge it make up the rest.
_PROVEN, _LIKELY = 0.1, 0.5
# These show copies of a site's pages, which load its styles just as the originals do.
_MIRRORS = r"(?:^|\.)(?:googleusercontent\.com|translate\.goog|archive\.org|bingj\.com)$"

NO_COUNTS = pl.DataFrame(
    schema={"host": pl.String, "origin": pl.String}
    | dict.fromkeys(["referrals", "proofs", "hints"], pl.Int64)
)


def count(steps: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """For each host, its referrals and those that speak for it. `origin` if the log names it."""
    link, url, source, page = map(pl.col, ("followed_link", "url", "source", "page"))
    is_deep = ~pl.col("from_root")
    names_a_page = is_deep & (source != page) & source.is_in(page.implode())
    referred = (
        steps.lazy()
        .select("via", proofs=pl.col("loaded_styles") | link & is_deep, hints=link | names_a_page)
        .group_by(host="via")
        .agg(pl.sum("proofs", "hints"), referrals=pl.len())
        .filter(~pl.col("host").str.contains(_MIRRORS))
    )
    served = (
        rows.lazy()
        .filter(pl.col("kind") == "request", ~pl.col("is_copy"), ~url.str.starts_with("/"))
        .group_by("url")
        .len()
        .group_by(origin=url.str.extract(ORIGIN, 0))
        .agg(proofs=pl.sum("len"))
        .with_columns(host=site_name(pl.col("origin")))
    )
    return run(pl.concat([NO_COUNTS.lazy(), referred, served], how="diagonal_relaxed"))


def is_root(referrer: pl.Expr) -> pl.Expr:
    """Search engines send their bare root, which looks just like a link on the site's own `/`."""
    return referrer.str.contains("^(?:https?://[^/]*)?/$")


def total(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).group_by("host", "origin").sum()


def own_hosts(counts: pl.DataFrame, given: Sequence[str]) -> list[str]:
    """Those of --site, or else those that the counts speak for."""
    if given:
        return pl.select(site_name(pl.lit(pl.Series(given)))).to_series().to_list()
    counts = counts.drop("origin").group_by("host").sum()
    referrals = pl.col("referrals")
    proven = counts.filter(pl.col("proofs") > _PROVEN * referrals)
    likely = counts.filter(pl.col("hints") >= _LIKELY * referrals, referrals > 0)
    return sorted((likely if proven.is_empty() else proven)["host"])


def origins(counts: pl.DataFrame) -> dict[str, str]:
    """How the URLs of each host that the log names usually begin."""
    named = counts.drop_nulls("origin").sort("proofs", "origin")
    return dict(named.select("host", "origin").iter_rows())


def with_links(visits: pl.DataFrame, own: list[str], origins: dict[str, str]) -> pl.DataFrame:
    """A referrer on one of the site's hosts makes a link. The others are not kept."""
    via, referrer, transition = pl.col("via"), pl.col("referrer"), pl.col("transition")
    is_undecided = via.is_not_null() & (transition == "external")
    if len(origins) > 1:  # the link may lead from one virtual host to another
        origin = via.replace_strict(origins, default=None, return_dtype=pl.String)
        referrer = pl.coalesce(pl.when(is_undecided).then(origin) + path_of(referrer), referrer)
    return visits.with_columns(
        referrer=pl.when(~is_undecided | via.is_in(own)).then(referrer),
        transition=pl.when(is_undecided, via.is_in(own))
        .then(pl.lit("link", Transition))
        .otherwise(transition),
    )
