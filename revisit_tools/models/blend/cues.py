"""Following each user, and putting their present moment as a tuple of whole numbers."""

from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.compiling import compiled
from revisit_tools.stream.record import TRANSITIONS
from revisit_tools.stream.times import HOUR

NONE = -1
KINDS = {name: kind for kind, name in enumerate((None, *TRANSITIONS))}

# All that compiled code is told of a visit. `step` counts the session's earlier visits.
_TOLD = "user url ms step kind is_start trail trail_step trail_start frozen"
VISIT = np.dtype([(field, "i8") for field in _TOLD.split()])

# Of a user's latest few trails, a row each: its number, its latest URLs, and its Back stack.
_OPEN_TRAILS, _NUMBER, _LATEST, _STACK, _STACK_END = 4, 0, 1, 6, 18
_KEPT = (
    "ms gap_ms visits starts sessions step kind is_start start host previous_start previous_url "
    "previous_host trail trail_step trail_start trail_previous"
)
PERSON = np.dtype(
    [
        *((field, "i8") for field in _KEPT.split()),
        ("latest", "i4", (8,)),  # the session's URLs, latest first
        ("trails", "i4", (_OPEN_TRAILS, _STACK_END)),
    ]
)
NEWCOMER = np.zeros((), PERSON)
for _field in ("start", "host", "latest", "trails"):
    NEWCOMER[_field] = NONE


class Cues(NamedTuple):
    """URLs are ids, or NONE. While a start is awaited, `url` and `host` are NONE."""

    user: int
    visits: int  # the user's, before this one
    starts: int
    sessions: int  # with this one
    previous_start: int
    previous_url: int
    previous_host: int
    ms: int
    gap_ms: int  # since the user's previous visit
    hour: int
    hour_before: int
    hour_after: int
    weekday: int
    step: int
    opens_session: int
    kind: int  # of the latest transition
    is_start: int
    trail: int
    trail_step: int
    trail_start: int
    trail_previous: int  # the visit just before this one, even if it is a repeat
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


@compiled
def advance(person: Any, visit: Any, host: int) -> None:
    person.previous_start, person.previous_url = person.start, person.latest[0]
    person.previous_host, person.host = person.host, host
    person.gap_ms, person.ms = (visit.ms - person.ms) * (person.visits > 0), visit.ms
    person.step, person.is_start = visit.step, visit.is_start
    person.kind = person.kind if visit.kind == NONE else visit.kind
    person.trail, person.trail_step = visit.trail, visit.trail_step
    person.trail_start = visit.trail_start
    person.visits += 1
    person.sessions += not visit.step
    if visit.is_start:
        person.starts, person.start = person.starts + 1, visit.url
    _push(person.latest, 0, len(person.latest), visit.url, not visit.step)

    trail = person.trails[visit.trail % _OPEN_TRAILS]
    is_new = not visit.trail_step or trail[_NUMBER] != visit.trail
    trail[_NUMBER], person.trail_previous = visit.trail, NONE if is_new else trail[_LATEST]
    _push(trail, _LATEST, _STACK, visit.url, is_new)
    for depth in range(_STACK_END - _STACK):
        if trail[_STACK + depth] == visit.url:  # logs do not say Back, so any return counts as one
            for at in range(_STACK, _STACK_END):
                trail[at] = trail[at + depth] if at + depth < _STACK_END else NONE
            break
    _push(trail, _STACK, _STACK_END, visit.url, is_new)


@compiled
def _push(urls: Any, begin: int, end: int, url: int, afresh: bool) -> None:
    """Put the URL first in a range, unless it is first already."""
    if afresh or urls[begin] != url:
        for at in range(end - 1, begin, -1):
            urls[at] = NONE if afresh else urls[at - 1]
        urls[begin] = url


@compiled
def cues_of(person: Any, user: int) -> Cues:
    """Just after the user's latest visit."""
    p, hour = person, person.ms // (HOUR * 1000)
    # Only a tuple of one type can be indexed by a variable.
    back, trail = p.latest.astype(np.int64), p.trails[p.trail % _OPEN_TRAILS].astype(np.int64)
    return Cues(
        user, p.visits - 1, p.starts - p.is_start, p.sessions,
        p.previous_start, p.previous_url, p.previous_host, p.ms, p.gap_ms,
        hour % 24, (hour - 1) % 24, (hour + 1) % 24, hour // 24 % 7,
        p.step, int(not p.step), p.kind, p.is_start,
        p.trail, p.trail_step, p.trail_start, p.trail_previous, p.host, back[0],
        back[1], back[2], back[3], back[4], back[5], back[6], back[7],
        trail[_LATEST + 1], trail[_LATEST + 2], trail[_LATEST + 3], trail[_LATEST + 4],
        trail[_STACK + 1], trail[_STACK + 2], trail[_STACK + 3],
    )  # fmt: skip
