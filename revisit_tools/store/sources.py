"""The rows of whatever a user can name as a source: files, folders, browsers, and stores too."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from revisit_tools.sources.cleaning.files import clean_place
from revisit_tools.sources.cleaning.filters import is_filtered
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.reading.places import Place, places_of
from revisit_tools.sources.timeline import Timeline, timeline_of
from revisit_tools.store import archive
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import STDIN, Source


def places_in(sources: Sequence[Source]) -> list[Place]:
    return [place for source in sources for place in places_of(source, archive.is_store)]


def rows_of(place: Place, options: Options, ledger: Ledger) -> Iterator[pl.DataFrame]:
    if place.path == STDIN or not archive.is_store(Path(place.path)):
        yield from clean_place(place, options, ledger)
        return
    for rows in archive.read(Path(place.path), options):
        ledger.lines += rows["url"].count()
        yield rows.with_columns(text="url", file=pl.lit(place.path)) if options.rejects else rows


@contextmanager
def read_all(sources: Sequence[Source], options: Options, ledger: Ledger) -> Iterator[Timeline]:
    is_filtered(options)  # a bad pattern should not wait for the end of the input
    places = places_in(sources or [STDIN])
    paths = [Path(place.path) for place in places if place.path != STDIN]
    if len(places) > 1:
        for store in filter(archive.is_store, paths):
            archive.Manifest.of(store).insist_on(options.identity)
    ledger.bytes_known = sum(path.stat().st_size for path in paths if path.is_file())
    frames = (rows for place in places for rows in rows_of(place, options, ledger))
    with timeline_of(frames) as timeline:
        ledger.when_read()
        if ledger.skipped and len(ledger.skipped) == len(places) and not ledger.lines:
            raise DataError(
                f"nothing in {places[0].found_in} has a known format; "
                f"name a file, such as {ledger.skipped[0]}, to see why"
            )
        ledger.warn()
        yield timeline
