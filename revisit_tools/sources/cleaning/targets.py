"""What a request asked for: its URL, and what kind of thing that is."""

import polars as pl

from revisit_tools.sources.cleaning import urls
from revisit_tools.sources.frames import NO_TEXT, run
from revisit_tools.sources.options import Options

PARTS = ("request", "method", "target", "query", "host", "port", "scheme")
_Thing = pl.Enum(["page", "style", "image", "file", "robots.txt", "background"])


def describe(asked: pl.DataFrame, options: Options) -> pl.DataFrame:
    """From any of `PARTS`: `is_given`, `is_get`, `url`, `origin`, `site` and `thing`."""
    asked = asked.with_columns(**{name: NO_TEXT for name in PARTS if name not in asked.columns})
    # What some JSON logs call the request is its target alone.
    no_method = pl.coalesce("method", pl.lit("GET")) + " " + pl.col("request")
    request = pl.when(pl.col("request").str.starts_with("/")).then(no_method).otherwise("request")
    asked = asked.with_columns(request=request)
    request = pl.col("request").str.splitn(" ", 2)
    target = pl.coalesce(request.struct[1].str.replace(r" (?:HTTP/[0-9.]+|-)? *$", ""), "target")
    query = pl.col("query").str.strip_prefix("?")
    lacks_query = ~query.is_in(["", "-"]) & ~target.str.contains("?", literal=True)
    asked = run(
        asked.lazy().select(
            is_given=pl.coalesce("request", "target").is_not_null(),
            is_get=pl.coalesce(request.struct[0], "method", pl.lit("GET")).is_in(["GET", "get"]),
            target=pl.when(lacks_query).then(target + "?" + query).otherwise(target),
            origin=_origin(),
        )
    )
    target, url = pl.col("target"), pl.col("url")
    absolute = pl.when(target.str.starts_with("/")).then(pl.col("origin") + target)
    spelled = asked.select(pl.coalesce(absolute, target)).to_series()
    path = urls.path_of(target)
    return run(
        asked.lazy()
        .with_columns(url=urls.clean_urls(spelled, options))
        .with_columns(origin=url.str.extract(urls.ORIGIN, 0), path=path)
        .select(
            "is_given",
            "url",
            "origin",
            is_get=pl.col("is_get") & url.str.contains("^(?:/|https?://)").fill_null(False),
            site=urls.site_name(pl.col("origin")),
            thing=_thing(pl.col("path")),
        )
    )


def _origin() -> pl.Expr:
    """Where the log does not say, only port 80 is taken for plain http."""
    host = pl.when(~pl.col("host").is_in(["", "-", "_"])).then("host")
    port = pl.coalesce(host.str.extract(r":(\d+)$"), "port")
    scheme = pl.col("scheme").str.to_lowercase()
    guessed = pl.when(port == "80").then(pl.lit("http")).otherwise(pl.lit("https"))
    scheme = pl.when(scheme.is_in(["http", "https"])).then(scheme).otherwise(guessed)
    return scheme + "://" + host.str.replace(":(?:80|443)$", "")


def _thing(path: pl.Expr) -> pl.Expr:
    patterns = {
        "robots.txt": r"^/robots\.txt(?:$|\?)",
        "style": urls.STYLE,
        "image": urls.IMAGE,
        "background": urls.BACKGROUND,
        "file": urls.FILE,
    }
    things = [pl.when(path.str.contains(p)).then(pl.lit(t, _Thing)) for t, p in patterns.items()]
    return pl.coalesce(*things, pl.lit("page", _Thing))
