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
PERSON = np.dtype(
    [
        ("ms", "i8"), ("gap_ms", "i8"), ("visits", "i4"), ("starts", "i4"), ("sessions", "i4"),
        ("step", "i4"), ("kind", "i4"), ("is_start", "i4"), ("start", "i4"), ("host", "i4"),
        ("previous_start", "i4"), ("previous_url", "i4"), ("previous_host", "i4"),
        ("trail", "i4"), ("trail_step", "i4"), ("trail_start", "i4"), ("trail_previous", "i4"),
        ("latest", "i4", (8,)), ("trails", "i4", (_OPEN_TRAILS, _STACK_END)),
    ],
    align=True,
)  # fmt: skip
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
    back, trail = p.latest, p.trails[p.trail % _OPEN_TRAILS]
    i = np.int64  # only a tuple of one type can be indexed by a variable
    return Cues(
        user, i(p.visits - 1), i(p.starts - p.is_start), i(p.sessions),
        i(p.previous_start), i(p.previous_url), i(p.previous_host), p.ms, p.gap_ms,
        hour % 24, (hour - 1) % 24, (hour + 1) % 24, hour // 24 % 7,
        i(p.step), i(not p.step), i(p.kind), i(p.is_start),
        i(p.trail), i(p.trail_step), i(p.trail_start), i(p.trail_previous), i(p.host), i(back[0]),
        i(back[1]), i(back[2]), i(back[3]), i(back[4]), i(back[5]), i(back[6]), i(back[7]),
        i(trail[_LATEST + 1]), i(trail[_LATEST + 2]), i(trail[_LATEST + 3]), i(trail[_LATEST + 4]),
        i(trail[_STACK + 1]), i(trail[_STACK + 2]), i(trail[_STACK + 3]),
    )  # fmt: skip
