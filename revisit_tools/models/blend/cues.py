"""Following each user, and putting their present moment as a tuple of whole numbers."""

from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.segment.columns import NONE, record_type
from revisit_tools.stream.record import TRANSITIONS
from revisit_tools.stream.times import HOUR

int32: Any = np.int32

KINDS = {name: kind for kind, name in enumerate((None, *TRANSITIONS))}

# What blend is told of a visit, besides what every model is.
DETAILS = record_type(
    kind="i8",
    trail_start="i8",
    is_wanted="?",  # whether foreseeing this visit is worth learning
    is_offerable="?",  # whether its URL may be offered to its user from now on
)

# Of a user's latest few trails, a row each: its number, its length, its latest URLs, and its Back
# stack.
_OPEN_TRAILS, _NUMBER, _LENGTH, _LATEST, _STACK, _STACK_END = 4, 0, 1, 2, 7, 19
_LARGEST = 2**31 - 1
_KEPT = (
    "visits starts sessions step repeats kind is_start start host previous_start previous_url "
    "previous_host trail trail_step trail_start"
)
PERSON = record_type(
    ms="i8",
    gap_ms="i8",
    **dict.fromkeys(_KEPT.split(), "i4"),
    latest=("i4", 8),  # the session's URLs, latest first
    trails=("i4", (_OPEN_TRAILS, _STACK_END)),
)


class Cues(NamedTuple):
    """URLs are ids, or NONE. While a start is awaited, `url` and `host` are NONE."""

    user: int
    visits: int  # the user's, before this one
    starts: int
    sessions: int  # with this one
    previous_start: int
    previous_url: int
    previous_host: int
    second: int  # wraps around every 136 years; see `seconds_between`
    gap_ms: int  # since the user's previous visit
    hour: int
    hour_before: int
    hour_after: int
    weekday: int
    step: int  # how many visits the session has had before this one
    repeats: int  # how many of them, and this one, had the URL of the visit just before
    opens_session: int
    kind: int  # of the latest transition
    is_start: int
    trail: int
    trail_step: int
    trail_start: int
    host: int
    url: int
    back1: int  # the session's earlier visits, latest first, without repeats in a row
    back2: int
    back3: int
    back4: int
    back5: int
    back6: int
    back7: int
    trail1: int  # the trail's earlier visits
    trail2: int
    trail3: int
    trail4: int
    stack1: int  # where Back would lead
    stack2: int
    stack3: int


@jitable
def advance(person: Any, visit: Any, url: int, host: int, kind: int, trail_start: int) -> None:
    """Move the person on to a visit, or with NONE for all else, to a start that is awaited."""
    if not person.visits:
        person.start = person.host = person.latest[0] = NONE
    ms = int(visit.ts * 1000)
    person.previous_start, person.previous_url = person.start, person.latest[0]
    person.previous_host, person.host = person.host, host
    person.gap_ms, person.ms = (ms - person.ms) * (person.visits > 0), ms
    person.step = 0 if visit.opens else person.step + 1
    person.repeats = 0 if visit.opens else person.repeats + (url == person.previous_url)
    person.kind = person.kind if kind == NONE else kind
    person.is_start, person.trail_start = visit.start, trail_start
    person.trail = NONE if url == NONE else visit.trail & _LARGEST
    person.visits += 1
    person.sessions += visit.opens
    if visit.start:
        person.starts, person.start = person.starts + 1, url
    _push(person.latest, 0, len(person.latest), url, visit.opens)

    trail = person.trails[person.trail % _OPEN_TRAILS]
    is_new = visit.start or visit.opens or trail[_NUMBER] != person.trail or not trail[_LENGTH]
    person.trail_step = 0 if is_new else trail[_LENGTH]
    trail[_NUMBER], trail[_LENGTH] = person.trail, person.trail_step + 1
    _push(trail, _LATEST, _STACK, url, is_new)
    for depth in range(_STACK_END - _STACK):
        if trail[_STACK + depth] == url:  # logs do not say Back, so any return counts as one
            for at in range(_STACK, _STACK_END):
                trail[at] = trail[at + depth] if at + depth < _STACK_END else NONE
            break
    _push(trail, _STACK, _STACK_END, url, is_new)


@jitable
def _push(urls: Any, begin: int, end: int, url: int, afresh: bool) -> None:
    """Put the URL first in a range, unless it is first already."""
    if afresh or urls[begin] != url:
        for at in range(end - 1, begin, -1):
            urls[at] = NONE if afresh else urls[at - 1]
        urls[begin] = url


@jitable
def cues_of(p: Any, user: int) -> Cues:
    """Just after the person's latest visit. All are 32 bits wide, so that they can be indexed."""
    back, trail, hour = p.latest, p.trails[p.trail % _OPEN_TRAILS], p.ms // (HOUR * 1000)
    return Cues(
        int32(user), int32(p.visits - 1), int32(p.starts - p.is_start), p.sessions,
        p.previous_start, p.previous_url, p.previous_host,
        int32(p.ms // 1000), int32(min(p.gap_ms, _LARGEST)),
        int32(hour % 24), int32((hour - 1) % 24), int32((hour + 1) % 24), int32(hour // 24 % 7),
        p.step, p.repeats, int32(not p.step), p.kind, p.is_start,
        p.trail, p.trail_step, p.trail_start, p.host, back[0],
        back[1], back[2], back[3], back[4], back[5], back[6], back[7],
        trail[_LATEST + 1], trail[_LATEST + 2], trail[_LATEST + 3], trail[_LATEST + 4],
        trail[_STACK + 1], trail[_STACK + 2], trail[_STACK + 3],
    )  # fmt: skip


@jitable
def seconds_between(earlier: int, later: int) -> int:
    return abs(int(int32(later - earlier)))
