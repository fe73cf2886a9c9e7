"""Ways to do less work on a column, given how much logs repeat themselves."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import polars as pl

A = TypeVar("A")
B = TypeVar("B")

NO_TEXT = pl.lit(None, pl.String)

# Each thread holds a block of input and all that is cut from it.
_THREADS = min(os.cpu_count() or 1, 4)
_POOL = ThreadPoolExecutor(_THREADS)  # one for all files: each thread compiles its own regexes
_LIKE_AN_ARCHIVE = (b"x", b"\x1f", b"(")  # Polars would try to unpack a text such as `x^2`


def run(query: pl.LazyFrame) -> pl.DataFrame:
    """Our frames are blocks already, so the streaming engine would only add its overhead."""
    return query.collect(engine="in-memory")


def read_cells(block: bytes, eol_char: str = "\n", **options: Any) -> pl.DataFrame:
    """`read_csv` without a header, for text that may be empty or not UTF-8."""
    padding = int(block.startswith(_LIKE_AN_ARCHIVE))
    return pl.read_csv(
        eol_char.encode() * padding + block,
        eol_char=eol_char,
        skip_lines=padding,
        has_header=False,
        encoding="utf8-lossy",
        raise_if_empty=False,
        **options,
    )


def per_distinct(
    frame: pl.DataFrame, keys: list[str], derive: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Replace the key columns by what `derive` makes of them, once for each distinct value."""
    distinct = run(frame.lazy().select(keys).unique())
    derived = derive(distinct).with_columns(distinct.select(pl.all().name.prefix("key ")))
    return run(
        frame.lazy()
        .rename({key: f"key {key}" for key in keys})
        .join(
            derived.lazy(),
            on=[f"key {key}" for key in keys],
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        .drop(f"key {key}" for key in keys)
    )


def rewrite(texts: pl.Series, where: pl.Series, how: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply a costly rewrite only to the values that need it, and once to each."""
    if (places := where.arg_true()).is_empty():
        return texts
    chosen = texts.gather(places)
    distinct = chosen.unique()
    return texts.clone().scatter(places, chosen.replace_strict(distinct, how(distinct)))


def index_of(wanted: pl.Series, values: pl.Series) -> pl.Series:
    """Where each wanted value is among the values, which are in order, or null."""
    places = values.search_sorted(wanted)
    found = values.extend_constant(None, 1).gather(places) == wanted
    return pl.select(pl.when(found).then(places)).to_series()


def in_threads(work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """`map`, a few items ahead. Polars lets go of the interpreter while it works."""
    pending: deque[Future[B]] = deque()
    for item in items:
        pending.append(_POOL.submit(work, item))
        if len(pending) > _THREADS:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
