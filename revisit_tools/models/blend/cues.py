"""The present moment as a tuple of whole numbers, which is all that compiled code is told."""

from typing import NamedTuple

from revisit_tools.stream.record import TRANSITIONS
from revisit_tools.stream.times import DAY, HOUR
from revisit_tools.tasks.context import Context

NONE = -1
KINDS = {name: kind for kind, name in enumerate((None, *TRANSITIONS))}

_STACK_DEPTH = 30
_NO_URLS = (NONE,) * 8


class Cues(NamedTuple):
    """URLs are ids, or NONE. While a start is awaited, `url` and `host` are NONE."""

    user: int
    visits: int  # the user's, so far
    starts: int
    sessions: int
    previous_start: int  # the latest before this visit
    previous_url: int
    previous_host: int
    ms: int
    gap_ms: int  # since the user's previous visit
    hour: int
    hour_before: int
    hour_after: int
    weekday: int
    step: int  # the visits of this session before this one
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


class Person:
    """Follows one user, and makes their cues. They are plain tuples in the order of `Cues`."""

    __slots__ = ("host", "id", "kind", "ms", "sessions", "start", "starts", "url", "visits")

    def __init__(self, user_id: int) -> None:
        self.id = user_id
        self.visits = self.starts = self.sessions = self.kind = self.ms = 0
        self.start = self.url = self.host = NONE

    def before_start(self, context: Context) -> tuple[int, ...]:
        session: _Session | None = context.notes.get(self)
        back = session.latest[:7] if session else _NO_URLS[:7]
        trail = (1, NONE, 0, NONE, NONE, NONE, NONE)
        return (*self._moment(context, len(context.session)), *trail, *back, *_NO_URLS[:7])

    def after_visit(self, context: Context, url: int, host: int) -> tuple[int, ...]:
        visit = context.visit
        session = context.notes.get(self) or context.notes.setdefault(self, _Session())
        trail = session.trails.get(visit["trail"])
        if trail is None:
            trail = session.trails[visit["trail"]] = _Trail(url, self.visits)
        self.kind = KINDS[visit.get("transition")]
        if url != session.latest[0]:
            session.latest = (url, *session.latest[:7])
        previous = trail.latest[0]
        trail.step_to(url)
        cues = (
            *self._moment(context, len(context.session) - 1),
            *(int(visit["start"]), trail.id, len(context.trail) - 1, trail.start, previous, host),
            *session.latest,
            *trail.latest[1:],
            *trail.stack[-2:-5:-1],
        )
        self.visits += 1
        self.sessions += len(context.session) == 1
        self.ms, self.url, self.host = int(context.ts * 1000), url, host
        if visit["start"]:
            self.starts, self.start = self.starts + 1, url
        return cues

    def _moment(self, context: Context, step: int) -> tuple[int, ...]:
        ms, hour, opens = int(context.ts * 1000), int(context.ts // HOUR), int(not step)
        return (
            self.id, self.visits, self.starts, self.sessions + opens,
            self.start, self.url, self.host,
            ms, ms - self.ms if self.visits else 0,
            hour % 24, (hour - 1) % 24, (hour + 1) % 24, int(context.ts // DAY) % 7,
            step, opens, self.kind,
        )  # fmt: skip


class _Session:
    __slots__ = ("latest", "trails")

    def __init__(self) -> None:
        self.latest: tuple[int, ...] = _NO_URLS
        self.trails: dict[int, _Trail] = {}


class _Trail:
    __slots__ = ("id", "latest", "stack", "start")

    def __init__(self, start: int, trail_id: int) -> None:
        self.id, self.start = trail_id, start
        self.latest: tuple[int, ...] = _NO_URLS[:5]
        self.stack = [NONE] * 3

    def step_to(self, url: int) -> None:
        if url == self.latest[0]:
            return
        self.latest = (url, *self.latest[:4])
        if url in self.stack:  # logs do not say Back, so any return counts as one
            del self.stack[self.stack.index(url) :]
        elif len(self.stack) > _STACK_DEPTH:
            del self.stack[3]
        self.stack.append(url)
