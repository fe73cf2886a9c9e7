"""--since, --until, --include and --exclude."""

from collections.abc import Sequence

import polars as pl

from revisit_tools.sources.cleaning.urls import path_of
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import SECOND
from revisit_tools.stream.errors import UsageError


def is_filtered(options: Options) -> pl.Expr:
    ts, url = pl.col("ts"), pl.col("url")
    rules = [pl.lit(False)]
    if options.since is not None:
        rules.append(ts < round(options.since * SECOND))
    if options.until is not None:
        rules.append(ts >= round(options.until * SECOND))
    if options.include:
        rules.append(~matches(url, options.include))
    if options.exclude:
        rules.append(matches(url, options.exclude))
    return pl.any_horizontal(rules)


def matches(url: pl.Expr, patterns: Sequence[str]) -> pl.Expr:
    """Whether a pattern is found in the URL or in its path, so that `^/docs` always works."""
    for pattern in patterns:
        try:
            pl.Series([""]).str.contains(pattern)
        except pl.exceptions.PolarsError:
            raise UsageError(
                f"{pattern!r} is not a regular expression; write one like '^/docs/' or "
                "'bank\\.com', with a backslash before any ? * + ( [ meant as itself"
            ) from None
    return pl.any_horizontal(
        text.str.contains(pattern) for pattern in patterns for text in (url, path_of(url))
    )
