"""From a log's requests to rows.

Requests have `line`, `text`, `ts`, `client`, and `request` or `target`. Where they are logged
they also have `method`, `query`, `status`, `host`, `port`, `scheme`, `referrer`, `agent`, `type`,
`purpose` and `destination`.
"""

from functools import partial

import polars as pl

from revisit_tools.sources.cleaning import targets, urls
from revisit_tools.sources.cleaning.visitors import AGENT_MARK, addresses, anonymized, judge_agents
from revisit_tools.sources.frames import NO_TEXT, per_distinct, run
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import MINUTE, ROW, Cleaned, Kind, Transition, reason

TRACE_STEP = 5 * MINUTE  # a trace stands for all of a user's like requests within this time


def clean_requests(requests: pl.DataFrame, options: Options) -> Cleaned:
    logged = {column.name for column in requests if column.null_count() < requests.height}
    what = [name for name in targets.PARTS if name in logged] or ["target"]
    absent = {"target", "status", "referrer", "type", "purpose", "destination"} - logged
    requests = requests.with_columns(**dict.fromkeys(absent, NO_TEXT))
    requests = per_distinct(requests, what, partial(targets.describe, options=options))
    if "agent" in logged:
        requests = per_distinct(requests, ["agent"], judge_agents)
    else:
        requests = requests.with_columns(digest=NO_TEXT, is_robot=False)
    requests = run(requests.lazy().with_columns(_why_dropped(logged, options)))

    dropped = pl.col("reason").is_not_null()
    leaves_trace = (
        pl.col("thing").is_in(["style", "image", "robots.txt"])
        & ~pl.col("is_robot")
        & (pl.col("reason") != "malformed")
    )
    return Cleaned(
        _rows(requests.filter(~dropped | leaves_trace), options),
        requests.select("line", "reason", "text").filter(dropped),
    )


def _why_dropped(logged: set[str], options: Options) -> pl.Expr:
    status, thing = pl.col("status"), pl.col("thing")
    code = status.cast(pl.Int32, strict=False)
    # An AWS balancer logs a dash when the client hung up before any answer.
    bad_status = code.is_null() & status.ne_missing("-") if "status" in logged else pl.lit(False)
    return reason(
        malformed=pl.col("ts").is_null()
        | pl.col("client").is_null()
        | ~pl.col("is_given")
        | bad_status,
        method=~pl.col("is_get"),
        status=status.is_not_null() & code.ne_missing(200) & code.ne_missing(304),
        asset=(thing != "page") & (thing != "background"),
        background=(thing == "background")
        | ~pl.col("type").str.contains("(?i)html|^-?$")
        | ~pl.col("destination").is_in(["document", "", "-"]),
        robot=pl.col("is_robot") & (not options.keep_robots),
        prefetch=pl.col("purpose").str.contains("prefetch|preview") & (not options.keep_robots),
    )


def _rows(requests: pl.DataFrame, options: Options) -> pl.DataFrame:
    requests = per_distinct(requests, ["referrer"], partial(_describe_referrers, options=options))
    digest = pl.col("digest") if options.visitor == "ip+agent" else NO_TEXT
    user = pl.concat_str(
        addresses(requests["client"]), digest, separator=AGENT_MARK, ignore_nulls=True
    )
    requests = requests.with_columns(user=anonymized(requests.select(user).to_series(), options))
    is_page, thing, via = pl.col("reason").is_null(), pl.col("thing"), pl.col("via")
    pages = (
        requests.lazy()
        .filter(is_page)
        .select(
            "ts",
            "user",
            "url",
            "via",
            "line",
            *["text"] * bool(options.rejects),
            referrer=pl.coalesce(pl.col("origin") + pl.col("referrer_path"), "referrer_path"),
            transition=pl.when(via == pl.col("site"))
            .then(pl.lit("link", Transition))
            .when("has_referrer")
            .then(pl.lit("external", Transition)),
            kind=pl.when("is_robot").then(pl.lit("robot", Kind)).otherwise(pl.lit("request", Kind)),
        )
    )
    traces = (
        requests.lazy()
        .filter(~is_page)
        .select(
            "user",
            ts=(pl.col("ts") // TRACE_STEP + 1) * TRACE_STEP,
            kind=pl.when(thing == "robots.txt")
            .then(pl.lit("robots.txt", Kind))
            .otherwise(pl.lit("asset", Kind)),
            # Other sites embed a site's images, but hardly ever its styles.
            via=pl.when(thing == "style").then(via),
        )
        .unique()
        .with_columns(line=pl.lit(0, pl.Int64))
    )
    empty = pl.LazyFrame(schema=ROW).drop("file_start")
    return run(pl.concat([empty, pages, traces], how="diagonal"))


def _describe_referrers(referrers: pl.DataFrame, options: Options) -> pl.DataFrame:
    url = pl.col("referrer")
    is_web = url.str.contains("^https?://")
    return run(
        referrers.lazy()
        .with_columns(urls.clean_urls(referrers["referrer"], options))
        .select(
            has_referrer=url.is_not_null(),
            via=pl.when(is_web).then(urls.site_name(url)),
            referrer_path=pl.when(is_web).then(urls.path_of(url)),
        )
    )
