"""From the visits in a browser's history or a table to rows.

Visits have `line`, `ts` and `url`, and perhaps `text`, `user`, `title`, `referrer`, `transition`,
and the `reason` for which the reader would drop them.
"""

import polars as pl

from revisit_tools.sources.cleaning.urls import clean_urls, is_web
from revisit_tools.sources.cleaning.visitors import anonymized
from revisit_tools.sources.frames import NO_TEXT, run
from revisit_tools.sources.options import Options
from revisit_tools.sources.rows import ME, ROW, Cleaned, Kind, Reason, Transition, reason

_DEFAULTS = {
    "user": pl.lit(ME),
    "title": NO_TEXT,
    "referrer": NO_TEXT,
    "transition": pl.lit(None, Transition),
    "reason": pl.lit(None, Reason),
}


def clean_visits(visits: pl.DataFrame, options: Options) -> Cleaned:
    shown = [name for name in ("time", "user", "url", "title") if name in visits.columns]
    text = pl.col("text") if "text" in visits.columns else pl.struct(shown).struct.json_encode()
    given = visits
    visits = visits.with_columns(**{k: v for k, v in _DEFAULTS.items() if k not in visits.columns})
    url, referrer, title = pl.col("url"), pl.col("referrer"), pl.col("title")
    is_malformed = pl.col("ts").is_null() | (pl.col("user", "url").fill_null("") == "")
    visits = run(
        visits.lazy()
        .with_columns(
            url=clean_urls(visits["url"], options),
            referrer=clean_urls(visits["referrer"], options),
        )
        .with_columns(
            user=anonymized(visits["user"], options),
            title=pl.when(title != "").then(title),
            referrer=pl.when(~referrer.is_in(["", "-"]), is_web(referrer)).then(referrer),
            kind=pl.lit("visit", Kind),
            via=NO_TEXT,
            reason=pl.coalesce(
                reason(malformed=pl.any_horizontal(is_malformed)),
                "reason",
                reason(filtered=~is_web(url)),
            ),
        )
    )
    kept = visits["reason"].is_null()
    rows = visits.select(name for name in ROW if name != "file_start")
    if options.rejects:
        rows = rows.with_columns(given.select(text=text))
    dropped = given.with_columns(visits["reason"]).filter(~kept)
    return Cleaned(rows.filter(kept), dropped.select("line", "reason", text=text))
