"""--since, --until, --include and --exclude."""

from collections.abc import Sequence

import polars as pl

from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import SECOND
from revisit_tools.stream.patterns import matcher


def is_filtered(options: Options) -> pl.Expr:
    ts, url = pl.col("ts"), pl.col("url")
    rules = [pl.lit(False)]
    if options.since is not None:
        rules.append(ts < round(options.since * SECOND))
    if options.until is not None:
        rules.append(ts >= round(options.until * SECOND))
    if options.include:
        rules.append(~matches(url, options.include, any_case=False))
    if options.exclude:
        rules.append(matches(url, options.exclude, any_case=True))
    return pl.any_horizontal(rules)


def matches(url: pl.Expr, patterns: Sequence[str], *, any_case: bool) -> pl.Expr:
    is_match = matcher(patterns, any_case=any_case)

    def column(urls: pl.Series) -> pl.Series:
        found = pl.Series(filter(is_match, urls.drop_nulls().unique()), dtype=pl.String)
        return urls.is_in(found.implode())

    return url.map_batches(column, pl.Boolean)
