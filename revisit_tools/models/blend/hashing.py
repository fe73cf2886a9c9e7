"""Hash tables that are plain record arrays with a `key` field; 0 marks a free slot."""

from typing import Any, TypeAlias

import numpy as np

from revisit_tools.models.compiling import compiled

Records: TypeAlias = Any  # a structured array, whose fields compiled code reads as attributes


@compiled
def mix(key: int, value: int) -> int:
    """A key for both. Two of a billion such keys are the same about one time in twenty."""
    mixed = (key ^ (key >> 31) ^ value) * 0x2545F4914F6CDD1D + value
    mixed = (mixed ^ (mixed >> 29)) * 0x3C79AC492BA7B653
    return mixed or 1


@compiled
def slot_of(table: Records, key: int) -> int:
    """Where the key is, or else the free slot where it belongs."""
    slot = (key >> 20) & (len(table) - 1)
    while table[slot].key != key and table[slot].key != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


def doubled(table: Records) -> Records:
    larger = np.zeros(2 * len(table), table.dtype)
    _move(table, larger)
    return larger


@compiled
def _move(table: Records, larger: Records) -> None:
    for record in table:
        if record.key:
            larger[slot_of(larger, record.key)] = record
