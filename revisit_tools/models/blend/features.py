"""A row of numbers for each candidate, of which 0 always means "nothing to say"."""

from math import log
from typing import Any

import numpy as np

from revisit_tools.models.blend.candidates import gather
from revisit_tools.models.blend.cues import KINDS, NONE, Cues, cues_of
from revisit_tools.models.blend.hashing import Records
from revisit_tools.models.blend.memory import HEAT_FADES_MS, LAST_MS, LAST_USER, Arrays, own_record
from revisit_tools.models.blend.rows import find_row, key_of
from revisit_tools.models.blend.signals import signals_of
from revisit_tools.models.compiling import compiled

# The columns, in groups, with what a group says when it is why a URL is offered.
_GROUPS = (
    (9, ""),  # the moment
    (1, "visited before"),
    (7, "visited recently"),
    (1, ""),  # how long it was read
    (3, "a step back"),
    (4, "you often visit it"),
    (1, "you often start here"),
    (4, "you have started here lately"),
    (4, "close to this page"),
    (3, ""),  # the shape of the URL
    (3, "much visited"),
    (2, ""),  # when anyone was there last, and first
)
_PLAIN_COLUMNS = sum(width for width, _ in _GROUPS)
_SIGNAL_COLUMNS = 5
_BITS_OF_ONE, _PER_BIT = 127 << 23, log(2) / 3 / (1 << 23)
_TYPED, _BOOKMARK, _BACK = KINDS["typed"], KINDS["bookmark"], KINDS["back"]


def column_reasons(task: str) -> list[str]:
    groups = list(_GROUPS)
    for signal in signals_of(task):  # its first column is the same for every candidate
        groups += [(1, ""), (_SIGNAL_COLUMNS - 1, signal.reason)]
    return [reason for width, reason in groups for _ in range(width)]


@compiled
def describe(
    plain_arrays: Any,
    reads: Records,
    task: int,
    frozen: bool,
    recent: int,
    ids: Any,
    table: Any,
) -> int:
    """Put the candidates in `ids` and their features in `table`, and say how many there are.

    `ids` comes with the user's `recent` latest URLs at its head.
    """
    arrays = Arrays(*plain_arrays)
    cues = cues_of(arrays.people[0], arrays.used[LAST_USER])
    draft = cues.sessions if frozen else 0
    count = gather(arrays, reads, cues, task, draft, recent, ids)
    # Frozen counts do not age.
    everyones_ms = arrays.used[LAST_MS] if frozen else cues.ms
    moment = _moment(cues)
    here = cues.url if cues.url != NONE else cues.previous_url
    for place in range(count):
        url, row = ids[place], table[place]
        row.fill(0)
        own, page = own_record(arrays.own, cues.user, url), arrays.pages[url]
        column = _put(row, 0, moment)
        column = _put(row, column, _recency(own, cues, place if place < recent else NONE))
        column = _put(row, column, _back_stack(url, cues))
        column = _put(row, column, _frequency(own, cues))
        column = _put(row, column, _starts(own, cues))
        column = _put(row, column, _likeness(page, arrays.pages[here]))
        _put(row, column, _popularity(page, everyones_ms))
    for access in reads:
        key = key_of(access, cues)
        if key:
            second = (cues.ms if access.own else everyones_ms) // 1000
            row = find_row(arrays.rows, key, draft * access.own)
            _add_signal(arrays, row, access, second, table, count)
    for place in range(count):
        arrays.pages[ids[place]].place = NONE
    return count


@compiled
def _add_signal(arrays: Arrays, row: Any, access: Any, second: int, table: Any, count: int) -> None:
    column, weight = _PLAIN_COLUMNS + _SIGNAL_COLUMNS * access.signal, access.weight
    evidence = weight * _log(row.total)
    for place in range(count):
        table[place, column] += evidence
    for at in range(row.first, row.first + row.size):
        entry = arrays.entries[at]
        place = arrays.pages[entry.url].place
        if place != NONE:
            table[place, column + 1] += weight * _log(entry.count)
            table[place, column + 2] += weight * _log(100 * entry.count / (row.total + 2))
            table[place, column + 3] += weight * 2 * entry.quick
            table[place, column + 4] += weight * _fresh(1000 * ((second - entry.second) % 2**32))


@compiled
def _moment(cues: Cues) -> Any:
    return (
        1.0,
        1.0 * cues.opens_session,
        _log(cues.step),
        _log(cues.trail_step),
        _log(cues.visits) / 2,
        _log(cues.gap_ms / 1000) / 2,
        1.0 * (cues.gap_ms > 120_000),
        1.0 * (cues.kind > 0),
        1.0 * (cues.kind == _BACK),
    )


@compiled
def _recency(own: Any, cues: Cues, rank: int) -> Any:
    seen, in_session = 1.0 * (own.key != 0), 1.0 * (own.session == cues.sessions)
    visits_since = cues.visits + (cues.url != NONE) - own.visit
    return (
        seen,
        seen * _fresh(cues.ms - own.last_ms),
        seen / (1 + visits_since),
        seen * max(0.0, 2.5 - _log(visits_since)),
        0.0 if rank == NONE else 1 / (1 + rank),
        in_session,
        in_session * _log(own.visits),
        in_session * (own.trail == cues.trail),
        _log(own.dwell_ms / 1000) / 2,
    )


@compiled
def _back_stack(url: int, cues: Cues) -> Any:
    deeper = 1.0 * (url == cues.stack2) + 0.5 * (url == cues.stack3)
    return 1.0 * (url == cues.stack1), deeper, 1.0 * (url == cues.trail_start)


@compiled
def _frequency(own: Any, cues: Cues) -> Any:
    counted = own.session == cues.sessions or not own.was_frozen
    sessions = own.earlier_sessions + counted * (own.visits > 0)
    return (
        _log(own.earlier_visits + counted * own.visits),
        _log(sessions),
        sessions / (cues.sessions + 1),
        (own.key != 0) * (1 - _fresh(cues.ms - own.first_ms)),
    )


@compiled
def _starts(own: Any, cues: Cues) -> Any:
    started, in_session = 1.0 * (own.start > 0), own.session == cues.sessions
    return (
        _log(own.earlier_starts + (in_session or not own.was_frozen) * own.starts),
        in_session * _log(own.starts),
        started * _fresh(cues.ms - own.start_ms),
        started / (1 + max(cues.starts - own.start, 0)),
        1.0 * (own.kind == _TYPED or own.kind == _BOOKMARK),
    )


@compiled
def _likeness(page: Any, here: Any) -> Any:
    return (
        1.0 * (page.host == here.host),
        1.0 * (page.folder == here.folder),
        1.0 * (page.path == here.path),
        1.0 * (page.path == here.folder) - 1.0 * (page.folder == here.path),
        1.0 * (page.depth == 0 and not page.has_query),
        page.depth / 4,
        1.0 * page.has_query,
    )


@compiled
def _popularity(page: Any, ms: int) -> Any:
    known = 1.0 * (page.visits > 0)
    return (
        _log(page.visits) / 2,
        _log(page.users) / 2,
        _log(page.heat / (1 + abs(ms - page.last_ms) / HEAT_FADES_MS)),
        known * _fresh(ms - page.last_ms),
        known * _fresh(ms - page.first_ms),
    )


@compiled
def _put(row: Any, column: int, values: Any) -> int:
    for offset in range(len(values)):
        row[column + offset] = values[offset]
    return column + len(values)


@compiled
def _log(value: float) -> float:
    """About ln(1 + value) / 3, which brings counts to the scale of 1.

    A float's bits are its base-2 logarithm, with straight lines between the powers of two. That
    serves a feature as well as the true one, for a tenth of the time.
    """
    bits = np.float32(1 + value).view(np.int32)
    return float(bits - _BITS_OF_ONE) * _PER_BIT


@compiled
def _fresh(age_ms: int) -> float:
    """1 for just now, 1/2 for an hour or two ago, and 0 from about a year on."""
    return max(0.0, 1 - _log(abs(age_ms) / 1000) / 5.8)
