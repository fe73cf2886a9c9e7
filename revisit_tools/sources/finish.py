"""Step 3 of 3: rows to visits. This needs only the facts and each user's own rows."""

import io
from collections.abc import Iterable, Iterator

import polars as pl

from revisit_tools.sources import hosts
from revisit_tools.sources.cleaning.urls import path_of
from revisit_tools.sources.facts import Facts
from revisit_tools.sources.filters import is_filtered
from revisit_tools.sources.frames import run
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import IS_PAGE, SECOND, Transition, reason, to_seconds
from revisit_tools.sources.timeline import Window
from revisit_tools.stream.record import INGESTED_FIELDS

_TOO_SOON_FOR_A_CLICK = 2 * SECOND
_ENDPOINT = r"/(?:api|ajax|graphql|_next/data)(?:$|[/?])"


def finish(
    windows: Iterable[Window], facts: Facts, options: Options, ledger: Ledger | None = None
) -> Iterator[pl.DataFrame]:
    """Frames of visits in time order, for `to_json_lines`."""
    ledger = ledger or Ledger()
    own = hosts.own_hosts(facts.hosts, options.sites)
    origins = hosts.origins(facts.hosts)
    is_robot = (pl.col("kind") == "robot") | (
        (pl.col("kind") == "request") & pl.col("who").is_in(facts.robots.robots().implode())
    )
    why = reason(
        duplicate=pl.col("is_copy"),
        robot=is_robot & (not options.keep_robots),
        background=pl.col("is_background"),
        filtered=is_filtered(options),
    )
    for window in windows:
        pages = window.rows.filter(IS_PAGE)
        visits = ledger.sift(_with_background(pages, window.before), why)
        ledger.visits += visits.height
        yield _with_links(visits, own, origins).select(INGESTED_FIELDS)


def to_json_lines(visits: pl.DataFrame) -> bytes:
    """Without the fields that are null, and with whole seconds as integers."""
    if visits.is_empty():
        return b""
    # Polars writes every row alike, so rows of each shape are written apart.
    marks = [pl.col("ts") % SECOND == 0, *(pl.col(name).is_null() for name in visits.columns)]
    shape = pl.sum_horizontal(mark * 2**place for place, mark in enumerate(marks))
    alike = visits.with_columns(shape=shape).with_row_index().partition_by("shape")
    lines = pl.concat(rows.select("index", text=_as_json(rows)) for rows in alike).sort("index")
    lines.select("text").write_csv(file := io.BytesIO(), include_header=False, quote_style="never")
    return file.getvalue()


def _as_json(alike: pl.DataFrame) -> pl.Expr:
    first, ts = alike.row(0, named=True), pl.col("ts")
    seconds = to_seconds(ts) if first["ts"] % SECOND else ts // SECOND
    given = [name for name in INGESTED_FIELDS[1:] if first[name] is not None]
    return pl.struct(seconds, *given).struct.json_encode()


def _with_background(pages: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """Mark what a page asks for as it loads: itself with a query added, or an endpoint."""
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


def _with_links(visits: pl.DataFrame, own: list[str], origins: dict[str, str]) -> pl.DataFrame:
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
