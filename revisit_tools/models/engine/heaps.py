"""Rows of scores that only ever rise. Each is a heap, so its best are found without sorting."""

from typing import Any, NamedTuple

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.tables import Rows, Table, allot, claim, key_of
from revisit_tools.segment.columns import Ints, Records, record_type

_ROW = record_type(key="i8", first="i8", size="i4", room="i4")
_MEMBER = record_type(key="i8", place="i4", clock="u4")  # by row and URL; places count from 1
_NODE = record_type(score="f8", url="i4", member="i4")


class Heaps(NamedTuple):
    rows: Rows
    members: Rows
    nodes: Rows


class HeapTables:
    def __init__(self) -> None:
        self._rows, self._members, self._nodes = map(Table, (_ROW, _MEMBER, _NODE))

    def with_room(self, counts: int) -> Heaps:
        # A full row moves to twice the room, and any of them may.
        moved = 2 * len(self._members) + 4 * counts
        return Heaps(
            self._rows.with_room(counts),
            self._members.with_room(counts),
            self._nodes.with_room(moved),
        )


@jitable
def place_of(heaps: Heaps, row: int, url: int, blank: float) -> int:
    """Where in the row the URL is. If it is new, it is added with the score `blank`."""
    heap, nodes = heaps.rows.records[row], heaps.nodes.records
    number = claim(heaps.members, key_of(row, url))
    member = heaps.members.records[number]
    if not member["place"]:
        if heap["size"] == heap["room"]:
            heap["room"] = max(2 * heap["room"], 1)
            first = allot(heaps.nodes, heap["room"])
            for place in range(heap["size"]):
                nodes[first + place] = nodes[heap["first"] + place]
            heap["first"] = first
        node = nodes[heap["first"] + heap["size"]]
        node["score"], node["url"], node["member"] = blank, url, number
        member["place"] = heap["size"] = heap["size"] + 1
    return int(member["place"]) - 1


@jitable
def span_of(heaps: Heaps, row: int) -> slice:
    """Where among the nodes the row is."""
    heap = heaps.rows.records[row]
    return slice(heap["first"], heap["first"] + heap["size"])


@jitable
def raise_to(heaps: Heaps, nodes: Records, place: int, score: float, clock: int) -> None:
    """Give a URL a higher score. It goes ahead of those that had the same before it."""
    members, url, member = heaps.members.records, nodes[place]["url"], nodes[place]["member"]
    while place and nodes[(place - 1) // 2]["score"] <= score:
        nodes[place] = nodes[(place - 1) // 2]
        members[nodes[place]["member"]]["place"] = place + 1
        place = (place - 1) // 2
    node = nodes[place]
    node["score"], node["url"], node["member"] = score, url, member
    members[member]["place"], members[member]["clock"] = place + 1, clock & 0xFFFFFFFF


@jitable
def next_best(members: Records, nodes: Records, frontier: Ints) -> Any:
    """Walk a row from its best node down. `frontier` is a heap of places, with its size first."""
    best, size = frontier[1], frontier[0] - 1
    moved, at = frontier[size + 1], 1
    while 2 * at <= size:
        child = 2 * at
        if child < size and _is_ahead(members, nodes, frontier[child + 1], frontier[child]):
            child += 1
        if not _is_ahead(members, nodes, frontier[child], moved):
            break
        frontier[at], at = frontier[child], child
    frontier[at] = moved
    for place in range(2 * best + 1, min(2 * best + 3, len(nodes))):
        at = size = size + 1
        while at > 1 and _is_ahead(members, nodes, place, frontier[at // 2]):
            frontier[at], at = frontier[at // 2], at // 2
        frontier[at] = place
    frontier[0] = size
    return nodes[best]


@jitable
def _is_ahead(members: Records, nodes: Records, place: int, other: int) -> bool:
    one, another = nodes[place], nodes[other]
    if one["score"] != another["score"]:
        return bool(one["score"] > another["score"])
    return bool(members[one["member"]]["clock"] > members[another["member"]]["clock"])
