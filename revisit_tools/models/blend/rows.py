"""Rows of a few URLs each, with counts that fade as the row is written to."""

from typing import Any

import numpy as np

from revisit_tools.models.blend.cues import NONE, Cues
from revisit_tools.models.blend.hashing import Records, mix, slot_of
from revisit_tools.models.compiling import compiled

ROW = np.dtype(
    [("key", "i8"), ("first", "i8"), ("size", "i2"), ("room", "i2"), ("total", "f4")], align=True
)
# A row's entries lie together, strongest first. `quick` is a share that the last few visits decide.
ENTRY = np.dtype([("url", "i4"), ("count", "f4"), ("quick", "f4"), ("second", "u4")], align=True)
ROWS_USED, ENTRIES_USED = 0, 1

_QUICK = np.float32(0.3)


@compiled
def key_of(access: Any, cues: Cues) -> int:
    """The key of a row, or 0 if a cue that it needs is absent."""
    key = mix(access.table + 1, cues.user if access.own else NONE)
    for cue in (access.cue1, access.cue2):
        if cue >= 0:
            if cues[cue] == NONE:
                return 0
            key = mix(key, cues[cue])
    return key


@compiled
def find_row(rows: Records, key: int, draft: int) -> Any:
    """The row, which is empty if there is none.

    Once frozen, a session still counts for itself. It writes to drafts: copies of the user's rows
    that no later session sees.
    """
    if draft:
        row = rows[slot_of(rows, mix(key, draft))]
        if row.key:
            return row
    return rows[slot_of(rows, key)]


@compiled
def row_to_write(rows: Records, entries: Records, used: Any, key: int, draft: int) -> Any:
    original = find_row(rows, key, draft)
    key = mix(key, draft) if draft else key
    row = rows[slot_of(rows, key)]
    if not row.key:
        row.key, row.first, row.size, row.total = key, original.first, original.size, original.total
        _move_entries(row, entries, used, row.size + 1)
        used[ROWS_USED] += 1
    return row


@compiled
def count_in(row: Any, entries: Records, used: Any, access: Any, url: int, second: int) -> None:
    found = NONE
    for at in range(row.first, row.first + row.size):
        entries[at].count *= access.keep
        entries[at].quick *= np.float32(1) - _QUICK * access.weight
        if entries[at].url == url:
            found = at
    if found == NONE:
        found = _make_way(row, entries, used, access.room)
        entries[found].url, entries[found].count, entries[found].quick = url, 0, 0
    row.total = row.total * access.keep + access.weight
    count = entries[found].count + access.weight
    quick = entries[found].quick + _QUICK * access.weight
    while found > row.first and entries[found - 1].count <= count:
        entries[found] = entries[found - 1]
        found -= 1
    entry = entries[found]
    entry.url, entry.count, entry.quick, entry.second = url, count, quick, second


@compiled
def _make_way(row: Any, entries: Records, used: Any, most: int) -> int:
    if row.size < most:
        if row.size == row.room:
            _move_entries(row, entries, used, min(2 * row.room, most))
        row.size += 1
    return int(row.first + row.size - 1)


@compiled
def _move_entries(row: Any, entries: Records, used: Any, room: int) -> None:
    for at in range(row.size):
        entries[used[ENTRIES_USED] + at] = entries[row.first + at]
    row.first, row.room = used[ENTRIES_USED], room
    used[ENTRIES_USED] += room
