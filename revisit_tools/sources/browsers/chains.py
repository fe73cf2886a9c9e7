"""From a browser's rows, which point at each other, to visits."""

import polars as pl

from revisit_tools.sources.rows import Reason, Transition

_LONGEST_CHAIN_BITS = 8  # browsers give up after 20 redirects, but a page may refresh for days


def of_row(column: str, pointer: str) -> pl.Expr:
    """The `column` of the row whose `id` is in `pointer`."""
    return pl.col(pointer).replace_strict(pl.col("id"), pl.col(column), default=None)


def fold_redirects(rows: pl.DataFrame) -> pl.DataFrame:
    """Make one visit of each chain: the type and referrer of its first hop, the rest of its last.

    `parent` is the `id` of the row that led here, by a redirect if `redirected`.
    """
    rows = rows.with_columns(
        parent_url=of_row("url", "parent"), parent_line=of_row("line", "parent")
    )
    line = pl.col("line")
    before = pl.when("redirected").then(pl.coalesce("parent_line", line)).otherwise(line)
    first = rows.select(before - 1).to_series()
    is_hop = line.is_in(pl.col("parent_line").filter("redirected").implode())
    for _ in range(_LONGEST_CHAIN_BITS):
        first = first.gather(first)
    origin = rows.select("transition", "parent_url", "reason")[first]
    from_the_web = pl.lit(origin["parent_url"]).str.starts_with("http")
    transition = pl.lit(origin["transition"])
    return rows.select(
        "line",
        "ts",
        "url",
        "title",
        referrer=pl.when(from_the_web).then(origin["parent_url"]),
        transition=pl.when(transition == "link", ~from_the_web)
        .then(pl.lit("bookmark", Transition))
        .otherwise(transition),
        reason=pl.coalesce(
            "reason", origin["reason"], pl.when(is_hop).then(pl.lit("status", Reason))
        ),
    )
