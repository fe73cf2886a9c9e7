"""Requests that a page makes by itself as it loads, told by how soon they follow it."""

import polars as pl

from revisit_tools.sources.frames import run
from revisit_tools.sources.rows import IS_PAGE, SECOND

_TOO_SOON_FOR_A_CLICK = 2 * SECOND
_ENDPOINT = r"/(?:api|ajax|graphql|_next/data)(?:$|[/?])"


def with_background(pages: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """Add `is_background`: the page before with another query, or an endpoint that it called."""
    url, ts, who = pl.col("url"), pl.col("ts"), pl.col("who")
    is_endpoint = url.str.contains(_ENDPOINT)
    could_be = (pl.col("kind") != "visit") & (url.str.contains("?", literal=True) | is_endpoint)
    callers = pages.filter(could_be)["who"]
    if callers.is_empty():
        return pages.with_columns(is_background=False)

    def without_query(text: pl.Expr) -> pl.Expr:
        return text.str.split_exact("?", 0).struct[0]

    path, page = without_query(url), without_query(pl.col("referrer"))
    is_unreferred = pl.col("transition").is_null()  # the format has no referrer
    is_same_page = (path == path.shift()) & (url != url.shift()) & (is_unreferred | (page == path))
    is_soon = (who == who.shift()) & ts.diff().is_between(0, _TOO_SOON_FOR_A_CLICK)
    found = run(
        pl.concat([before.filter(IS_PAGE), pages.with_row_index()], how="diagonal")
        .lazy()
        .filter(who.is_in(callers.implode()), ~pl.col("is_copy"))
        .sort("who", maintain_order=True)
        .filter(could_be & is_soon & (is_same_page | is_endpoint & page.is_not_null()))
        .select(pl.col("index").drop_nulls())
    )
    return pages.with_columns(is_background=pl.row_index().is_in(found["index"].implode()))
