"""Removing visits from a store for good."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from revisit_tools.sources.cleaning.filters import matches
from revisit_tools.sources.cleaning.urls import path_of
from revisit_tools.sources.cleaning.visitors import AGENT_MARK
from revisit_tools.sources.rows import IS_PAGE, SECOND
from revisit_tools.store import archive, forgotten
from revisit_tools.store.archive import Manifest
from revisit_tools.store.change import changing
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.files import Source


def forget(
    store: Source,
    *,
    urls: Sequence[str] = (),
    users: Sequence[str] = (),
    before: float | None = None,
    dry_run: bool = False,
) -> int:
    """Remove the visits that meet all the conditions given, and return how many there were.

    `urls` are regular expressions, which are also cleared from referrers. A user may be given by
    address alone.
    """
    if isinstance(urls, str) or isinstance(users, str):
        raise UsageError("urls and users take lists; put the text in brackets")
    if "" in urls or not (urls or users or before is not None):
        raise UsageError("say what to forget with --url, --user or --before, and not an empty text")
    in_scope = _in_scope(users, before)
    is_gone = in_scope & (
        matches(pl.coalesce("url", "via"), urls, any_case=False) if urls else pl.lit(True)
    )
    tells = in_scope & (_refers_to(urls) if urls else pl.lit(False))
    if not archive.is_store(folder := Path(store)):
        raise DataError(f"{folder} is not a store; name the folder that ingest --store was given")
    with archive.locked(folder), changing(Manifest.of(folder)) as change:
        manifest, count, digests = change.manifest, 0, []
        for name in list(manifest.segments):
            rows = manifest.load(name).with_columns(
                is_gone=is_gone.fill_null(False), tells=tells.fill_null(False)
            )
            gone = rows.filter("is_gone")
            count += gone.filter(IS_PAGE).height
            if not dry_run and (gone.height or rows["tells"].any()):
                digests.append(forgotten.digests_of(gone, manifest))
                change.write_segment(name, _without_referrers(rows.filter(~pl.col("is_gone"))))
        if digests:
            forgotten.save(pl.concat([forgotten.load(manifest), *digests]), change)
    return count


def _in_scope(users: Sequence[str], before: float | None) -> pl.Expr:
    user, conditions = pl.col("user"), [pl.lit(True)]
    if users:
        address = user.str.replace(rf"\{AGENT_MARK}[0-9a-f]{{6}}$", "")
        conditions.append(user.is_in(users) | address.is_in(users))
    if before is not None:
        conditions.append(pl.col("ts") < round(before * SECOND))
    return pl.all_horizontal(conditions)


def _refers_to(urls: Sequence[str]) -> pl.Expr:
    referrer = pl.col("referrer")
    as_logged = pl.concat_str(pl.lit("https://"), "via", path_of(referrer))
    return matches(referrer, urls, any_case=False) | matches(as_logged, urls, any_case=False)


def _without_referrers(rows: pl.DataFrame) -> pl.DataFrame:
    """A log's row whose referrer is gone can no longer be told to be a link, or not to be one."""
    tells, transition = pl.col("tells"), pl.col("transition")
    is_undecided = pl.col("via").is_not_null() & (transition == "external")
    return rows.with_columns(
        pl.when(~tells).then(pl.col("referrer", "via")),
        pl.when(~(tells & is_undecided)).then(transition),
    )
