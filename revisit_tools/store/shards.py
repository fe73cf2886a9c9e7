"""The steps of `ingest`, cut so that files can be read apart and users finished apart."""

from collections.abc import Sequence
from typing import TypeAlias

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
from revisit_tools.stream.jsonl import from_lines
from revisit_tools.stream.streams import Stream

Frames: TypeAlias = list[pl.DataFrame]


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


def as_stream(visits: Frames) -> Stream:
    return from_lines(map(to_json_lines, visits))


def before(visits: Frames, date: float) -> Frames:
    return [rows.filter(to_seconds(pl.col("ts")) < date) for rows in visits]


def merged(by_shard: Sequence[Frames]) -> Frames:
    """In the order of the whole stream."""
    frames = [rows for visits in by_shard for rows in visits]
    return list(pl.concat(frames, how="diagonal").sort(ORDER).iter_slices()) if frames else []
