"""Rows of a few URLs each, with counts that fade as the row is written to."""

from typing import Any

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.tables import Rows, allot, claim, find, mixed
from revisit_tools.segment.columns import NONE, Records, record_type

# Rather than shrink all old counts, a write makes new ones larger: an entry's true count is its
# `count` over the row's `scale`, and likewise for `quick`.
ROW = record_type(
    key="i8", first="i8", size="i2", room="i2", total="f4", scale="f4", quick_scale="f4"
)
# A row's entries lie together, strongest first. `quick` is a share that the last few visits decide.
ENTRY = record_type(url="i4", count="f4", quick="f4", second="i4")

_QUICK = 0.3
_LARGEST_SCALE, _NEGLIGIBLE = 1e12, 1e-9


@jitable
def row_key(access: Any, cues: Any, user: int) -> int:
    """The key of a row, or 0 if a cue that it needs is absent."""
    key = mixed(access.table + 1, user if access.own else NONE)
    for cue in (access.cue1, access.cue2):
        if cue >= 0:
            if cues[cue] == NONE:
                return 0
            key = mixed(key, cues[cue] + 0)
    return int(key | 1)


@jitable
def row_to_read(rows: Rows, key: int, frozen_session: int) -> int:
    """Once frozen, a session still counts for itself, in copies that no later session sees."""
    copy = find(rows, mixed(key, frozen_session)) if frozen_session else 0
    return copy or find(rows, key)


@jitable
def row_to_write(rows: Rows, entries: Rows, key: int, frozen_session: int) -> Any:
    number = claim(rows, mixed(key, frozen_session) if frozen_session else key)
    row = rows.records[number]
    if not row.room:
        own_key, original = row.key, find(rows, key) if frozen_session else 0
        row.scale = row.quick_scale = 1
        if original:
            rows.records[number] = rows.records[original]
            row.key = own_key
        _move_entries(row, entries, row.size + 1)
    return row


@jitable
def count_in(row: Any, pool: Rows, access: Any, url: int, weight: float, second: int) -> None:
    entries = pool.records
    row.scale /= access.keep
    row.quick_scale /= 1 - _QUICK * weight
    row.total = row.total * access.keep + weight
    if row.quick_scale > _LARGEST_SCALE:
        _rescale(row, entries)
    at, count, quick = row.first, weight * row.scale, _QUICK * weight * row.quick_scale
    while at < row.first + row.size and entries[at].url != url:
        at += 1
    if at < row.first + row.size:
        count, quick = count + entries[at].count, quick + entries[at].quick
    else:  # where the row may grow no more, the weakest gives way
        if row.size == row.room < access.room:
            _move_entries(row, pool, min(2 * row.room, access.room))
        row.size = min(row.size + 1, row.room)
        at = row.first + row.size - 1
    while at > row.first and entries[at - 1].count <= count:
        entries[at] = entries[at - 1]
        at -= 1
    entry = entries[at]
    entry.url, entry.count, entry.quick, entry.second = url, count, quick, second


@jitable
def _rescale(row: Any, entries: Records) -> None:
    for entry in entries[row.first : row.first + row.size]:
        entry.count = max(entry.count / row.scale, _NEGLIGIBLE)
        entry.quick = max(entry.quick / row.quick_scale, _NEGLIGIBLE)
    row.scale = row.quick_scale = 1


@jitable
def _move_entries(row: Any, pool: Rows, room: int) -> None:
    first = allot(pool, room)
    for at in range(row.size):
        pool.records[first + at] = pool.records[row.first + at]
    row.first, row.room = first, room
