"""The row that per-line cleaning leaves, which the store keeps and the whole-input rules read."""

from functools import reduce
from operator import xor
from typing import NamedTuple

import polars as pl

from revisit_tools.stream.record import TRANSITIONS

SECOND = 1_000_000
MINUTE = 60 * SECOND
ME = "me"  # the user where the input names none

REASONS = (
    *("asset", "background", "robot", "status", "method"),
    *("prefetch", "duplicate", "filtered", "malformed"),
)
Reason = pl.Enum(REASONS)
Transition = pl.Enum(TRANSITIONS)
Kind = pl.Enum(
    [
        "visit",  # from a browser or a table, and taken at its word
        "request",  # a page in a log, which may yet turn out to be a robot's or a script's
        "robot",  # a page that a known robot asked for; only with --keep-robots
        "asset",  # a trace: the user loaded parts of pages in the minutes up to `ts`
        "robots.txt",  # a trace: the user read the rules for robots
    ]
)

ROW = pl.Schema(
    {
        "ts": pl.Int64(),  # microseconds
        "user": pl.String(),
        "url": pl.String(),  # null in a trace
        "title": pl.String(),
        "referrer": pl.String(),
        "transition": Transition,
        "kind": Kind,
        "via": pl.String(),  # the referrer's host; it may yet turn out to be the site's own
        "file_start": pl.Int64(),  # with `line`, this orders equal times
        "line": pl.Int64(),
    }
)

IS_PAGE = pl.col("url").is_not_null()
# What makes two rows the same row. Traces have no URL, so the rest tells them apart.
IDENTITY = (pl.col("ts"), pl.col("user"), pl.coalesce("url", "via"), pl.col("kind") == "robots.txt")
# The same in one number, good only within this version of Polars.
KEY = reduce(xor, (part.hash(seed) for seed, part in enumerate(IDENTITY))).alias("key")
ORDER = ("ts", "file_start", "line", "key")  # of the stream


class Cleaned(NamedTuple):
    rows: pl.DataFrame  # ROW without `file_start`, and with `text` if --rejects asks for it
    dropped: pl.DataFrame  # line, reason, text


def reason(**rules: pl.Expr) -> pl.Expr:
    """The name of the first rule that holds, or null."""
    chain = pl.lit(None, Reason)
    for name, holds in reversed(rules.items()):
        chain = pl.when(holds).then(pl.lit(name, Reason)).otherwise(chain)
    return chain.alias("reason")


def to_seconds(microseconds: pl.Expr) -> pl.Expr:
    # Polars divides by multiplying, which can be off in the last bit.
    return (microseconds / SECOND).round(6)


def to_microseconds(seconds: pl.Expr) -> pl.Expr:
    return (seconds * SECOND).round().cast(pl.Int64, strict=False)
