"""Adding to a store what it does not have yet."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Unpack

import polars as pl

from revisit_tools.sources.cleaning.filters import is_filtered
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Keywords, Options
from revisit_tools.sources.rows import KEY, ROW, reason
from revisit_tools.sources.timeline import Timeline
from revisit_tools.store import archive, forgotten
from revisit_tools.store.archive import Manifest
from revisit_tools.store.change import Change, changing
from revisit_tools.store.sources import read_all
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.files import STDIN, Source

# The last file is written again until it has this many rows, so frequent runs leave few files.
SEGMENT_ROWS = 100_000


def add(store: Source, *sources: Source, **options: Unpack[Keywords]) -> int:
    """Add the visits of these sources to a store, made if need be. Returns how many were new."""
    ledger = Ledger()
    add_sources(Path(store), sources, Options(**options), ledger)
    return ledger.visits


def add_sources(folder: Path, sources: Sequence[Source], options: Options, ledger: Ledger) -> None:
    if options.sites:
        raise UsageError(f"--site applies when a store is read: ingest --site HOST {folder}")
    # Refuse early, but take the lock only once the input is read, however long that takes.
    _manifest(folder, options)
    for other in filter(archive.is_store, (Path(each) for each in sources if each != STDIN)):
        _manifest(other, options)
    with ledger.kept_for(options), read_all(sources, options, ledger) as timeline:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not archive.is_store(folder):
            folder.chmod(0o700)
        with archive.locked(folder), changing(_manifest(folder, options)) as change:
            _append(_new_rows(timeline, change.manifest, options, ledger), change)


def _manifest(folder: Path, options: Options) -> Manifest:
    if (folder / archive.MANIFEST).exists():
        manifest = Manifest.of(folder)
        manifest.insist_on(options.identity)
        return manifest
    # A store may have a disk to itself, and another run may be making it just now.
    is_taken = folder.is_file() or any(entry.name != "lost+found" for entry in folder.glob("*"))
    if is_taken and not archive.is_store(folder):
        raise UsageError(f"{folder} is not a store; give --store a new or empty folder")
    return Manifest(folder, options.identity, os.urandom(16).hex(), {})


def _new_rows(
    timeline: Timeline, manifest: Manifest, options: Options, ledger: Ledger
) -> Iterator[pl.DataFrame]:
    segments, digests = dict(manifest.segments), forgotten.load(manifest)

    @lru_cache(maxsize=16)
    def keys_in(name: str) -> pl.Series:
        return manifest.load(name).select(KEY).to_series()

    for window in timeline.windows():
        rows, is_stored = window.rows, pl.lit(False)
        first, last = rows["ts"][0], rows["ts"][-1]
        for name, segment in segments.items():
            if segment.first <= last and first <= segment.last:
                is_stored |= rows["key"].is_in(keys_in(name).implode())
        is_unwanted = is_filtered(options) | forgotten.among(digests, rows, manifest)
        rows = ledger.sift(
            rows, reason(duplicate=pl.col("is_copy") | is_stored, filtered=is_unwanted)
        )
        ledger.visits += rows["url"].count()
        if not rows.is_empty():
            yield rows.select(*ROW)


def _append(frames: Iterable[pl.DataFrame], change: Change) -> None:
    segments = change.manifest.segments
    held: list[pl.DataFrame] = []
    number = len(segments)
    for rows in frames:
        if not held:
            if number and segments[_name(number)].rows < SEGMENT_ROWS:
                held.append(change.manifest.load(_name(number)))
            else:
                number += 1
        held.append(rows)
        if sum(map(len, held)) >= SEGMENT_ROWS:
            change.write_segment(_name(number), pl.concat(held))
            held = []
    if held:
        change.write_segment(_name(number), pl.concat(held))


def _name(number: int) -> str:
    return f"visits-{number:06}.parquet"
