"""The steps of `ingest`, cut so that files can be read apart and users finished apart."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import polars as pl

from revisit_tools.sources.judging.facts import Facts, gather_facts
from revisit_tools.sources.judging.finish import finish
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.reading.places import Place
from revisit_tools.sources.records import to_json_lines
from revisit_tools.sources.rows import ORDER, ROW, to_seconds
from revisit_tools.sources.timeline import timeline_of
from revisit_tools.store.sources import rows_of
from revisit_tools.stream.jsonl import decode
from revisit_tools.stream.record import Batch, sliced

Frames: TypeAlias = list[pl.DataFrame]


class Sightings(NamedTuple):
    """Places in the whole stream, which no shard sees."""

    of_url: dict[str, list[int]]  # the last before a date, and all from it on
    of_shard: dict[int, list[int]]  # all from the date on


def split(place: Place, options: Options, shards: int) -> tuple[Ledger, *tuple[Frames, ...]]:
    """The account of one file, and then its rows for each shard. A user is in only one."""
    ledger, parts = Ledger(), [list[pl.DataFrame]() for _ in range(shards)]
    for rows in rows_of(place, options, ledger):
        shard = rows["user"].hash() % shards
        for number, part in enumerate(parts):
            part.append(rows.filter(shard == number).select(*ROW))
    return ledger, *parts


def facts_of(parts: Sequence[Frames]) -> Facts:
    with timeline_of(rows for part in parts for rows in part) as timeline:
        return gather_facts(timeline.windows())


def visits_of_shard(parts: Sequence[Frames], facts: Facts, options: Options) -> Frames:
    with timeline_of(rows for part in parts for rows in part) as timeline:
        return list(finish(timeline.windows(), facts, options))


def as_stream(visits: Frames) -> Iterator[Batch]:
    return sliced(decode(map(to_json_lines, visits)), 0, None)


def sighted(visits: Frames, shard: int, date: float) -> Frames:
    """One shard's part of the `Sightings`."""
    if not visits:
        return []
    is_later = to_seconds(pl.col("ts")) >= date
    rows = pl.concat(visits).filter(is_later | pl.col("url").is_last_distinct().over(is_later))
    return [rows.select("url", *ORDER, shard=pl.when(is_later).then(shard))]


def sightings(parts: Sequence[Frames]) -> Sightings:
    if not (frames := [rows for part in parts for rows in part]):
        return Sightings({}, {})
    rows = pl.concat(frames).sort(ORDER).with_row_index(offset=1)
    of_url, of_shard = (dict(rows.group_by(by).agg("index").iter_rows()) for by in ("url", "shard"))
    return Sightings(of_url, of_shard)
