"""Browser histories, server logs and tables in; visits in time order out."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from revisit_tools.sources import archive, hosts
from revisit_tools.sources.clean import clean_place
from revisit_tools.sources.facts import gather_facts
from revisit_tools.sources.filters import is_filtered
from revisit_tools.sources.finish import finish
from revisit_tools.sources.frames import in_threads
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Keywords, Options
from revisit_tools.sources.places import places_of
from revisit_tools.sources.records import to_json_lines
from revisit_tools.sources.timeline import Timeline, timeline_of
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.files import STDIN, Source
from revisit_tools.stream.jsonl import decode
from revisit_tools.stream.record import Batch

_BATCH_BYTES = 1 << 16

log = logging.getLogger(__name__)


def ingest(*sources: Source, **options: Unpack[Keywords]) -> Iterator[Batch]:
    """Visits from files, folders, stores, browsers by name, or stdin (`-`, and the default).

    The options are those of the command, with dates as Unix seconds.
    """
    chunks = ingest_lines(sources, Options(**options))
    return decode(piece for chunk in chunks for piece in _batch_sized(chunk))


def ingest_lines(
    sources: Sequence[Source], options: Options, ledger: Ledger | None = None
) -> Iterator[bytes]:
    """The same visits as chunks of JSON lines."""
    ledger = ledger or Ledger()
    with ledger.kept_for(options), read_all(sources, options, ledger) as timeline:
        facts = gather_facts(timeline.windows())
        if own := hosts.own_hosts(facts.hosts, options.sites):
            log.info("the site is %s%s", ", ".join(own[:12]), " and more" * (len(own) > 12))
        visits = finish(timeline.windows(), facts, options, ledger)
        yield from filter(None, in_threads(to_json_lines, visits))  # an empty chunk is a pause
    if ledger.lines and not ledger.visits and not ledger.dropped["filtered"]:
        log.warning(
            "no line is a visit%s",
            "; robots are kept with --keep-robots" * bool(ledger.dropped["robot"]),
        )


@contextmanager
def read_all(sources: Sequence[Source], options: Options, ledger: Ledger) -> Iterator[Timeline]:
    is_filtered(options)  # a bad pattern should not wait for the end of the input
    places = [place for source in sources or [STDIN] for place in places_of(source)]
    paths = [Path(place.path) for place in places if place.path != STDIN]
    if len(places) > 1:
        for store in filter(archive.is_store, paths):
            archive.Manifest.of(store).insist_on(options.identity)
    ledger.bytes_known = sum(path.stat().st_size for path in paths if path.is_file())
    frames = (rows for place in places for rows in clean_place(place, options, ledger))
    with timeline_of(frames) as timeline:
        ledger.when_read()
        if ledger.skipped and len(ledger.skipped) == len(places) and not ledger.lines:
            raise DataError(
                f"nothing in {places[0].found_in} has a known format; "
                f"name a file, such as {ledger.skipped[0]}, to see why"
            )
        ledger.warn()
        yield timeline


def _batch_sized(chunk: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(chunk):
        end = chunk.find(b"\n", start + _BATCH_BYTES) + 1 or len(chunk)
        yield chunk[start:end]
        start = end
