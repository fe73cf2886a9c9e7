"""Choosing the URLs that are worth scoring, and filling in their features."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.blend import features
from revisit_tools.models.blend.columns import GROUP, REASONS, freshness, log_count
from revisit_tools.models.blend.cues import PERSON, Cues, advance, cues_of, seconds_between
from revisit_tools.models.blend.memory import Remembered, own_record
from revisit_tools.models.blend.rows import row_key, row_to_read
from revisit_tools.models.blend.signals import accesses_of, signals_of
from revisit_tools.models.blend.walks import MOST_SOURCES, Reached, walk
from revisit_tools.models.engine.compiling import jitable, vectorized
from revisit_tools.models.engine.history import Seen, is_barred, newest_allowed
from revisit_tools.models.engine.loop import Rules
from revisit_tools.models.engine.tables import find, key_of
from revisit_tools.segment.columns import NONE, Ints, Records, record_type
from revisit_tools.tasks.task import Task

# A URL that the user has not seen is offered only if this many others have: it may be private.
FEWEST_OTHERS = 3

_FROM_TABLES, _FROM_WALKS = 96, 8  # the second for each unit of breadth
_LATEST, _LOOKED_AT = 12, 20  # the second for each of the first
_JUST_USED = 0.15
_PLAIN, _NAMED = len(REASONS), np.dtype([(name, "f4") for name in REASONS])
# `user` and `line` say which moment is set out, and `on` is the page that the user is on.
_MOMENT = record_type(user="i8", line="i8", count="i8", on="i8")
_SIGNAL_COLUMNS = ("count", "share", "quick", "fresh")
_LEVELS = 64


@cache
def column_reasons(task: Task) -> dict[str, str]:
    """Every column by name, with what it says when it is why a URL is offered."""
    signals = signals_of(task)
    columns = REASONS | {f"{s.name} {c}": s.reason for s in signals for c in _SIGNAL_COLUMNS}
    columns |= {f"{signal.name} evidence": "" for signal in signals}
    return columns | {
        f"unused {n}": "" for n in range(len(columns), len(columns) // -GROUP * -GROUP)
    }


class Candidates(NamedTuple):
    """Those of one moment. Row 0 of the table is for what they share; candidates count from 1."""

    fewest: int  # that a full list needs
    revisits_only: bool
    habits_only: bool  # as for `suggest`: not the page that the user is on, nor other activities'
    reads: Records
    urls: Ints
    owns: Ints  # the rows of the user's own records
    table: Any
    named: Records  # the table's first columns again, by name
    moment: Records  # one
    place_of: Any  # by URL, or 0
    rows: Ints  # by read
    sources: Ints
    levels: Ints
    reached: Reached
    awaiting: Records  # one person, as they would be at a start

    @classmethod
    def with_room(
        cls, task: Task, k: int, breadth: int, urls: int, habits_only: bool
    ) -> "Candidates":
        fewest = 0 if habits_only else k
        room = 1 + min(max(_FROM_TABLES + _FROM_WALKS * breadth, 2 * fewest), urls)
        width, reads = len(column_reasons(task)), accesses_of(task)[1]
        table = np.zeros((room, width), np.float32)
        return cls(
            fewest,
            task.revisits_only,
            habits_only,
            reads,
            np.zeros(room, np.int64),
            np.zeros(room, np.int64),
            table,
            np.ndarray(room, _NAMED, table, strides=table.strides[:1]),
            np.zeros(1, _MOMENT),
            np.zeros(urls, np.int32),
            np.zeros(len(reads), np.int64),
            np.zeros(MOST_SOURCES, np.int64),
            np.zeros(_LEVELS, np.int64),
            Reached.for_walks(breadth, urls),
            np.zeros(1, PERSON),
        )


@jitable
def describe(memory: Remembered, found: Candidates, seen: Seen, rules: Rules, visit: Any) -> int:
    """Set out the candidates of the user's present moment, and say how many there are."""
    person, moment = memory.people[visit.user], found.moment[0]
    if rules.before_start:
        found.awaiting[0] = person
        person = found.awaiting[0]
        advance(person, visit, NONE, NONE, NONE, NONE)
    now, frozen = cues_of(person, visit.user), visit.ts >= rules.freeze_at
    for at in range(len(found.reads)):
        access = found.reads[at]
        key = row_key(access, now, now.user)
        session = now.sessions * (frozen and access.own > 0)
        found.rows[at] = row_to_read(memory.rows, key, session) if key else 0
    clock = memory.clock[0]
    # Counts that wait, or are frozen, do not age.
    everyones_second = now.second if len(memory.waiting) == 1 and not frozen else clock.second
    distinct = _session_urls(seen, now.user, found.sources)
    walk(memory.graph, found.reached, found.sources[:distinct], everyones_second)
    moment.count = moment.line = 0
    moment.on = now.previous_url if found.habits_only and rules.before_start and now.step else NONE
    recent = _gather(memory, found, seen, rules, now)
    for row in found.table[: moment.count + 1]:
        for column in range(len(row)):
            row[column] = 0
    _add_features(memory, found, now, recent, distinct, everyones_second)
    for at in range(len(found.reads)):
        access = found.reads[at]
        second = now.second if access.own else everyones_second
        _add_signal(memory, found, memory.rows.records[found.rows[at]], access, second)
    for place in range(1, moment.count + 1):
        found.place_of[found.urls[place]] = 0
    return int(moment.count)


@jitable
def _session_urls(seen: Seen, user: int, urls: Ints) -> int:
    row, count = seen.people[user].newest, 0
    while row != seen.people[user].earlier and count < len(urls):
        urls[count], row = seen.sightings.records[row].url, seen.sightings.records[row].older
        count += 1
    return count


@jitable
def _gather(memory: Remembered, found: Candidates, seen: Seen, rules: Rules, now: Cues) -> int:
    """The user's latest URLs come first. Says how many of them there are."""
    moment, row = found.moment[0], newest_allowed(seen, rules.barred, now.user)
    if found.habits_only and not rules.before_start:
        _gather_activity(memory, found, seen, rules, now)
        return 0
    latest = max(_LATEST, found.fewest * found.revisits_only)
    for _ in range(_LOOKED_AT * latest):
        if not row or moment.count == latest:
            break
        _nominate(memory, found, seen, rules, now.user, seen.sightings.records[row].url)
        row = seen.sightings.records[row].older
    recent = int(moment.count)
    for url in (now.stack1, now.stack2, now.stack3, now.trail_start):
        _nominate(memory, found, seen, rules, now.user, url)
    for at in range(len(found.reads)):
        table_row, taken = memory.rows.records[found.rows[at]], 0
        just_used = _JUST_USED * table_row.quick_scale
        for entry in memory.entries.records[table_row.first : table_row.first + table_row.size]:
            if taken < found.reads[at].nominates or entry.quick > just_used:
                if found.place_of[entry.url]:
                    taken += 1
                elif moment.count < _FROM_TABLES:
                    taken += _nominate(memory, found, seen, rules, now.user, entry.url)
    reached = found.reached.urls[2 : found.reached.used[0]]
    least = _least_promise(reached, found.levels, _FROM_WALKS * memory.graph.breadth)
    for reach in reached:
        if _level(reach.promise) >= least and not found.place_of[reach.url]:
            _nominate(memory, found, seen, rules, now.user, reach.url)
    # A long list may need more than all that has anything to do with this moment.
    logged = memory.graph.log.used[0] - 1
    for at in range(logged, max(logged - _LOOKED_AT * found.fewest, 0), -1):
        if moment.count >= found.fewest:
            break
        _nominate(memory, found, seen, rules, now.user, memory.graph.log.records[at].url)
    return recent


@jitable
def _gather_activity(
    memory: Remembered, found: Candidates, seen: Seen, rules: Rules, now: Cues
) -> None:
    """The pages that have gone with this trail's start, or this page, if that is not new."""
    for at in range(len(found.reads)):
        access, row = found.reads[at], memory.rows.records[found.rows[at]]
        if (
            access.of_activity
            and own_record(memory.own, now.user, now[access.cue1]).earlier_sessions
        ):
            for entry in memory.entries.records[row.first : row.first + row.size]:
                _nominate(memory, found, seen, rules, now.user, entry.url)


@vectorized
def _level(promise: float) -> int:
    return min(int(16 * log_count(10_000 * promise)), _LEVELS - 1)


@jitable
def _least_promise(reached: Records, levels: Ints, most: int) -> int:
    """The lowest level that lets in no more than so many."""
    for level in range(_LEVELS * (len(reached) > most)):
        levels[level] = 0
    for reach in reached[: len(reached) * (len(reached) > most)]:
        levels[_level(reach.promise)] += 1
    for level in range(_LEVELS * (len(reached) > most) - 1, -1, -1):
        most -= levels[level]
        if most < 0:
            return level
    return 0


@jitable
def _nominate(
    memory: Remembered, found: Candidates, seen: Seen, rules: Rules, user: int, url: int
) -> bool:
    """Add the URL, unless it is there already or cannot be offered."""
    moment = found.moment[0]
    if url in (NONE, moment.on) or found.place_of[url] or moment.count + 1 == len(found.urls):
        return False
    own_row = find(memory.own, key_of(user + 1, url))
    own = memory.own.records[own_row]
    if own_row and (not own.is_offerable or is_barred(seen, rules.barred, user, url)):
        return False
    if not (own.start if rules.before_start else own.visit) and (
        found.revisits_only or memory.pages[url].users < FEWEST_OTHERS
    ):
        return False
    found.place_of[url] = moment.count = moment.count + 1
    found.urls[moment.count], found.owns[moment.count] = url, own_row
    return True


@vectorized
def _add_features(
    memory: Remembered, found: Candidates, now: Cues, recent: int, distinct: int, second: int
) -> None:
    here_url = now.url if now.url != NONE else max(now.previous_url, 0)
    here, own_here = memory.pages[here_url], own_record(memory.own, now.user, here_url)
    most, visits = found.reached.urls[1], memory.clock[0].visits
    features.moment(found.named[0], now, here, own_here, distinct, memory.graph.breadth)
    features.reached(found.named[0], most)
    for place in range(1, found.moment[0].count + 1):
        url, out, own = found.urls[place], found.named[place], memory.own.records[found.owns[place]]
        page, reach = memory.pages[url], found.reached.urls[found.reached.row_of[url]]
        if own.visit:
            features.recency(out, own, now, place - 1 if place <= recent else NONE)
            features.frequency(out, own, now)
            features.conduct(out, own, now, url)
            features.back_stack(out, now, url)
            features.habit(out, own, now)
        if own.start:
            features.starts(out, own, now)
        features.likeness(out, page, here)
        features.shape(out, page)
        if page.visits:
            features.popularity(out, page, second, visits)
            features.age(out, page, second, visits)
        if reach.promise:
            features.nearness(out, reach, most)
            features.two_steps(out, reach, most)
            features.neighbours(out, reach, most)


@vectorized
def _add_signal(memory: Remembered, found: Candidates, row: Any, access: Any, second: int) -> None:
    table, weight, signals = found.table, access.weight, found.reads[-1].signal + 1
    table[0, _PLAIN + GROUP * signals + access.signal] += weight * log_count(row.total)
    column, per_count = _PLAIN + GROUP * access.signal, 1 / row.scale
    per_share, per_quick = 100 * per_count / (row.total + 2), 2 / row.quick_scale
    for entry in memory.entries.records[row.first : row.first + row.size]:
        place = found.place_of[entry.url]
        if place:
            table[place, column] += weight * log_count(entry.count * per_count)
            table[place, column + 1] += weight * log_count(entry.count * per_share)
            table[place, column + 2] += weight * entry.quick * per_quick
            table[place, column + 3] += weight * freshness(seconds_between(entry.second, second))
