"""Growing arrays of records, and hash tables over them. Python makes room, and kernels fill it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.segment.columns import Ints, Records

_GOLDEN = -0x61C8864680B583EB  # 2^64 over the golden ratio, which spreads any run of keys evenly
_LOW = 0xFFFFFFFF


class Rows(NamedTuple):
    """A `Table` as kernels see it. Row 0 stays blank, and stands for any that is absent."""

    records: Records
    used: Ints  # one number
    slots: NDArray[np.int32]


class Table:
    """Records in the order of their making, found by their `key` if they have that field."""

    def __init__(self, kind: np.dtype[np.void]) -> None:
        self._rows = Rows(np.zeros(1, kind), np.ones(1, np.int64), np.zeros(2, np.int32))

    def __len__(self) -> int:
        return int(self._rows.used[0])

    def __getstate__(self) -> Rows:
        return self._rows._replace(records=self._rows.records[: len(self)])

    def __setstate__(self, rows: Rows) -> None:
        self._rows = rows

    def with_room(self, more: int) -> Rows:
        (records, used, slots), needed = self._rows, len(self) + int(more)
        if needed > len(records):
            records = grown(records[: len(self)], needed)
        if "key" in (records.dtype.names or ()) and 3 * needed > 2 * len(slots):
            slots = _slots_for(records["key"][: len(self)], 1 << (2 * needed - 1).bit_length())
        self._rows = Rows(records, used, slots)
        return self._rows


def grown(records: NDArray[Any], size: int) -> NDArray[Any]:
    """The array, or a copy with zeros added. They take no memory until they are written to."""
    if size <= len(records):
        return records
    larger = np.zeros((size + size // 2, *records.shape[1:]), records.dtype)
    larger[: len(records)].view(np.uint8)[:] = records.view(np.uint8)  # quicker than by field
    return larger


@jitable
def key_of(high: int, low: int) -> int:
    return int(high) << 32 | int(low)


@jitable
def mixed(key: Any, value: Any) -> Any:
    """A key for both. Two of a billion such keys are the same about one time in twenty."""
    key = (key ^ (key >> 31) ^ value) * 0x2545F4914F6CDD1D + value
    return (key ^ (key >> 29)) * 0x3C79AC492BA7B653


@jitable
def find(rows: Rows, key: int) -> int:
    """The row with this key, or 0."""
    return int(rows.slots[_slot_of(rows, key)])


@jitable
def claim(rows: Rows, key: int) -> int:
    """The row with this key, which is a new and blank one if there was none."""
    slot = _slot_of(rows, key)
    if not rows.slots[slot]:
        rows.slots[slot] = row = allot(rows, 1)
        rows.records[row]["key"] = key
    return int(rows.slots[slot])


@jitable
def allot(rows: Rows, count: int) -> int:
    """The first of so many new rows."""
    rows.used[0] += count
    return int(rows.used[0] - count)


@jitable
def _slot_of(rows: Rows, key: int) -> int:
    slots = rows.slots
    slot: int = _home(int(key), len(slots))
    while slots[slot] and rows.records[slots[slot]]["key"] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@jitable
def _home(key: Any, size: int) -> Any:
    return (key * _GOLDEN >> 32 & _LOW) * size >> 32


def _slots_for(keys: Ints, size: int) -> NDArray[np.int32]:
    """All rows try their slots at once, and those that lose move on to the next."""
    slots, rows = np.zeros(size, np.int32), np.arange(1, len(keys), dtype=np.int32)
    wanted = _home(keys[1:], size)
    while len(rows):
        is_free = slots[wanted] == 0
        slots[wanted[is_free]] = rows[is_free]
        lost = slots[wanted] != rows
        rows, wanted = rows[lost], (wanted[lost] + 1) & (size - 1)
    return slots
