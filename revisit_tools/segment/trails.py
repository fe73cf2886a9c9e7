"""Trails: the visits that follow by links from one deliberate start."""

from collections.abc import Iterator

from revisit_tools.segment.sessions import SWEEP_EVERY, pop_silent, with_sessions
from revisit_tools.stream.record import LONGEST_GAP, Batch, Stream, peek, without_derived
from revisit_tools.stream.urls import host_of, split_url

_STARTING_TRANSITIONS = frozenset({"typed", "bookmark", "search", "external"})
_PAUSE_BEFORE_A_START = 120


class _Session:
    __slots__ = ("latest", "number", "trail_of", "url")

    latest: float
    url: str

    def __init__(self, number: int) -> None:
        self.number = number
        self.trail_of: dict[str, int] = {}


def trails(stream: Stream) -> Iterator[Batch]:
    """Add `trail`, the number of the user's trail, and `start`, whether the visit begins it."""
    return _number_trails(with_sessions(without_derived(stream, "start")))


def with_trails(stream: Stream) -> Iterator[Batch]:
    """The stream, with sessions and trails derived by default settings where it lacks them."""
    first, batches = peek(with_sessions(stream))
    lacking = first and (first.get("trail") is None or first.get("start") is None)
    yield from _number_trails(batches) if lacking else batches


def _number_trails(stream: Stream) -> Iterator[Batch]:
    started: dict[str, int] = {}
    sessions: dict[str, _Session] = {}
    next_sweep = float("-inf")
    for batch in stream:
        for visit in batch:
            user, ts, url = visit["user"], visit["ts"], visit["url"]
            if ts > next_sweep:
                pop_silent(sessions, ts)
                next_sweep = ts + SWEEP_EVERY
            session = sessions.get(user)
            if (
                session is None
                or session.number != visit["session"]
                or ts - session.latest > LONGEST_GAP
            ):
                session = sessions[user] = _Session(visit["session"])
                start = True
            elif transition := visit.get("transition"):
                start = transition in _STARTING_TRANSITIONS
            else:
                start = not visit.get("referrer") and _looks_like_a_start(url, ts, session)
            trail_of = session.trail_of
            if start:
                trail = started[user] = started.get(user, 0) + 1
            else:
                trail = trail_of.get(visit.get("referrer", "")) or trail_of[session.url]
            visit["trail"] = trail_of[url] = trail
            visit["start"] = start
            session.url, session.latest = url, ts
        yield batch


def _looks_like_a_start(url: str, ts: float, session: _Session) -> bool:
    """The guess for a visit that says nothing of how it came about."""
    host, path = split_url(url)
    deliberate = path in ("", "/") or ts - session.latest > _PAUSE_BEFORE_A_START
    return deliberate and host != host_of(session.url)
