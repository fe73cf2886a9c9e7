"""Reaching the long tail: walks over what is seen together, and sessions like the present one."""

from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.blend.columns import freshness
from revisit_tools.models.blend.cues import seconds_between
from revisit_tools.models.blend.rows import ENTRY, ROW, count_in
from revisit_tools.models.blend.signals import ACCESS
from revisit_tools.models.engine.compiling import jitable, vectorized
from revisit_tools.models.engine.tables import Rows, Table, allot, grown
from revisit_tools.segment.columns import Ints, Records, record_type

# Everyone's visits. `before` and `after` are in the same session, which `session` names by its
# first visit, and `same` is the previous visit to the URL.
_LOGGED = record_type(url="i4", before="i4", after="i4", same="i4", session="i4")
REACH = record_type(
    **dict.fromkeys(("near", "near_here", "near_all", "count", "count_here", "sources"), "f4"),
    **dict.fromkeys(("fresh", "walk", "walk_here", "ways"), "f4"),
    **dict.fromkeys(("neighbours", "closest", "after", "promise"), "f4"),
    url="i4",
)
_NEIGHBOUR = record_type(session="i4", visit="i4", likeness="f4", source="i4")

WINDOW = 10  # visits of a session that count as seen together
MOST_SOURCES = 12  # of the session's URLs to walk from
_FADING, _SLOW_FADING, _LIKENESS_FADING = 0.6, 0.9, 0.8  # of a source's weight, for each step back
_MEMORY = 3000  # a URL's links fade over about so many more
# For each unit of breadth: a URL's links, those followed in the second step, and the sessions that
# are looked at for each source.
_LINKS, _STEPS, _LOOKED_BACK = 10, 200, 5
_LEAST_LIKENESS = 0.6


class Graph(NamedTuple):
    breadth: int
    access: Records  # one: how its rows are written
    rows: Records  # by URL
    links: Rows
    log: Rows
    latest_of_url: Any
    latest_of_user: Any


class GraphTables:
    def __init__(self, breadth: int) -> None:
        self._breadth, self._access = breadth, np.zeros(1, ACCESS)
        self._access["room"], self._access["keep"] = min(_LINKS * breadth, 1000), 1 - 1 / _MEMORY
        self._rows, self._links, self._log = np.zeros(0, ROW), Table(ENTRY), Table(_LOGGED)
        self._latest_of_url = self._latest_of_user = np.zeros(0, np.int32)

    def with_room(self, visits: int, users: int, urls: int) -> Graph:
        self._rows, self._latest_of_url = grown(self._rows, urls), grown(self._latest_of_url, urls)
        self._latest_of_user = grown(self._latest_of_user, users)
        visits *= self._breadth > 0
        return Graph(
            self._breadth,
            self._access,
            self._rows,
            # A full row moves to twice its room, and any of them may.
            self._links.with_room(2 * len(self._links) + 4 * 2 * WINDOW * visits),
            self._log.with_room(visits),
            self._latest_of_url,
            self._latest_of_user,
        )


class Reached(NamedTuple):
    """What the walks of one moment found. Row 0 of `urls` stays blank, and row 1 has the most."""

    urls: Records
    used: Ints  # one number
    row_of: Any  # by URL
    neighbours: Records
    neighbour_of: Any

    @classmethod
    def for_walks(cls, breadth: int, urls: int) -> "Reached":
        return cls(
            np.zeros(urls + 2, REACH),
            np.full(1, 2),
            np.zeros(urls, np.int32),
            np.zeros(MOST_SOURCES * _LOOKED_BACK * breadth + 1, _NEIGHBOUR),
            np.zeros(1 << (4 * MOST_SOURCES * _LOOKED_BACK * breadth).bit_length(), np.int32),
        )


@jitable
def join_graph(graph: Graph, user: int, url: int, opens: bool, second: int) -> None:
    if not graph.breadth:
        return
    log, number = graph.log.records, allot(graph.log, 1)
    visit, before = log[number], 0 if opens else graph.latest_of_user[user]
    visit.url, visit.before, visit.same = url, before, graph.latest_of_url[url]
    visit.session = log[before].session if before else number
    graph.latest_of_url[url] = graph.latest_of_user[user] = number
    if before:
        log[before].after = number
    for distance in range(1, WINDOW + 1):
        if not before:
            break
        other, before = log[before].url, log[before].before
        if other != url:
            _link(graph, other, url, 1 / distance, second)
            _link(graph, url, other, 1 / distance, second)


@jitable
def _link(graph: Graph, source: int, target: int, weight: float, second: int) -> None:
    row = graph.rows[source]
    if not row.room:
        row.first, row.room, row.scale, row.quick_scale = allot(graph.links, 1), 1, 1, 1
    count_in(row, graph.links, graph.access[0], target, weight, second)


@jitable
def walk(graph: Graph, found: Reached, sources: Ints, second: int) -> None:
    """From the session's distinct URLs, the latest first."""
    for row in range(1, found.used[0]):
        found.row_of[found.urls[row].url] = 0
        found.urls[row] = found.urls[0]
    found.used[0] = 2
    if graph.breadth:
        _first_step(graph, found, sources, second)
        _second_step(graph, found)
        _follow_neighbours(graph, found, _find_neighbours(graph, found, sources))
    most = found.urls[1]
    most.near = most.walk = most.neighbours = 1e-9
    for reach in found.urls[2 : found.used[0]]:
        most.near, most.walk = max(most.near, reach.near), max(most.walk, reach.walk)
        most.neighbours = max(most.neighbours, reach.neighbours)
        most.closest = max(most.closest, reach.closest)
    for reach in found.urls[2 : found.used[0]]:
        reach.promise = reach.near / most.near + reach.walk / most.walk
        reach.promise += 0.5 * reach.neighbours / most.neighbours


@vectorized
def _reach(urls: Records, row_of: Any, count: Ints, url: int) -> Any:
    if not row_of[url]:
        row_of[url], urls[count[0]].url = count[0], url
        count[0] += 1
    return urls[row_of[url]]


@vectorized
def _first_step(graph: Graph, found: Reached, sources: Ints, second: int) -> None:
    urls, row_of, count = found.urls, found.row_of, found.used
    weight = (1 - _FADING) / (1 - _FADING ** len(sources))
    slow_weight = (1 - _SLOW_FADING) / (1 - _SLOW_FADING ** len(sources))
    for lag in range(len(sources)):
        row = graph.rows[sources[lag]]
        per_count, per_total = 1 / row.scale, 1 / (row.total + 1)
        for link in graph.links.records[row.first : row.first + row.size]:
            reach, together = _reach(urls, row_of, count, link.url), link.count * per_count
            reach.near += weight * together * per_total
            reach.near_all += slow_weight * together * per_total
            reach.count += weight * together
            reach.sources += slow_weight * len(sources)
            reach.fresh += weight * freshness(seconds_between(link.second, second))
            if not lag:
                reach.near_here, reach.count_here = together * per_total, together
        weight, slow_weight = weight * _FADING, slow_weight * _SLOW_FADING


@vectorized
def _second_step(graph: Graph, found: Reached) -> None:
    """Each URL of the first step follows as many of its links as its share of that step allows."""
    urls, row_of, count = found.urls, found.row_of, found.used
    for middle in urls[2 : count[0]]:
        links = int(_STEPS * graph.breadth * middle.near)
        if links > 2:
            row = graph.rows[middle.url]
            per_total = 1 / row.scale / (row.total + 1)
            for link in graph.links.records[row.first : row.first + min(row.size, links)]:
                reach = _reach(urls, row_of, count, link.url)
                reach.walk += middle.near * link.count * per_total
                reach.walk_here += middle.near_here * link.count * per_total
                reach.ways += 1


@vectorized
def _find_neighbours(graph: Graph, found: Reached, sources: Ints) -> int:
    """The latest sessions that had any of these URLs. Each notes its visit to the newest."""
    log, slots, count, weight = graph.log.records, found.neighbour_of, 0, 1.0
    for lag in range(len(sources)):
        at = graph.latest_of_url[sources[lag]]
        for _ in range(int(_LOOKED_BACK * graph.breadth * max(weight, 0.3))):
            if not at:
                break
            session = log[at].session
            slot = (session * 40503) & (len(slots) - 1)
            while slots[slot] and found.neighbours[slots[slot]].session != session:
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                slots[slot] = count = count + 1
                new = found.neighbours[count]
                new.session, new.visit, new.likeness, new.source = session, at, 0, -1
            neighbour = found.neighbours[slots[slot]]
            if neighbour.source != lag:
                neighbour.likeness, neighbour.source = neighbour.likeness + weight, lag
            at = log[at].same
        weight *= _LIKENESS_FADING
    for slot in range(len(slots)):
        slots[slot] = 0
    return count


@vectorized
def _follow_neighbours(graph: Graph, found: Reached, neighbours: int) -> None:
    log, urls, row_of, count = graph.log.records, found.urls, found.row_of, found.used
    for number in range(1, neighbours + 1):
        neighbour = found.neighbours[number]
        if neighbour.likeness < _LEAST_LIKENESS:
            continue
        for is_after in (True, False):
            at, weight = neighbour.visit, 0.25 * neighbour.likeness**3
            for _ in range(2 * WINDOW):
                at = log[at].after if is_after else log[at].before
                if not at:
                    break
                reach = _reach(urls, row_of, count, log[at].url)
                reach.neighbours += weight
                reach.closest = max(reach.closest, 0.5 * neighbour.likeness)
                reach.after += is_after * weight
                weight *= 0.85
