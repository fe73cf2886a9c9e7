"""Trails: the visits that follow by links from one deliberate start."""

from array import array
from itertools import repeat

from revisit_tools.segment.sessions import Places, Sessions
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.streams import Stream, Visits, batches_of, without_derived
from revisit_tools.stream.urls import host_of, split_url

_STARTING_TRANSITIONS = frozenset({"typed", "bookmark", "search", "external"})
_PAUSE_BEFORE_A_START = 120


class _Session:
    __slots__ = ("trail", "trail_of", "ts", "url")

    trail: int  # of the latest visit
    ts: float
    url: str

    def __init__(self) -> None:
        self.trail_of: dict[str, int] = {}


class Trails:
    """Follows each user's sessions and trails. Those that a stream has of its own are kept."""

    def __init__(self) -> None:
        self.sessions = Sessions()
        self._are_given: bool | None = None
        self._started = array("i")
        self._open: dict[int, _Session] = {}

    def place(self, batch: Batch) -> Places:
        """Follow the visits, and add `session`, `trail` and `start` where they are lacking."""
        places = self.sessions.place(batch)
        if batch and self._are_given is None:
            self._are_given = batch.has("trail") and batch.has("start")
        if batch and not self._are_given:
            self._number(batch, places)
        return places

    def _number(self, batch: Batch, places: Places) -> None:
        started, sessions = self._started, self._open
        started.extend(repeat(0, len(self.sessions.users) - len(started)))
        trails, starts = [], []
        columns = map(batch.column, ("ts", "url", "referrer", "transition"))
        for user, opens, ts, url, referrer, transition in zip(
            places.users, places.opens, *columns, strict=True
        ):
            if opens:
                session, start = _Session(), True
                sessions[user] = session
            elif transition:
                session, start = sessions[user], transition in _STARTING_TRANSITIONS
            else:
                session = sessions[user]
                start = not referrer and _looks_like_a_start(url, ts, session)
            if start:
                trail = started[user] = started[user] + 1
            else:
                trail = session.trail_of.get(referrer, session.trail)
            session.trail = session.trail_of[url] = trail
            session.url, session.ts = url, ts
            trails.append(trail)
            starts.append(start)
        for user in places.silent:
            del sessions[user]
        batch.add("trail", trails)
        batch.add("start", starts)


def trails(stream: Visits) -> Stream:
    """Add `trail`, the number of the user's trail, and `start`, whether the visit begins it."""
    return with_trails(Stream(without_derived(stream, "session")))


def with_trails(stream: Visits) -> Stream:
    """The stream, with sessions and trails derived by default settings where it lacks them."""
    follower = Trails()

    def completed(batch: Batch) -> Batch:
        follower.place(batch)
        return batch

    return Stream(map(completed, batches_of(stream)))


def _looks_like_a_start(url: str, ts: float, session: _Session) -> bool:
    """The guess for a visit that says nothing of how it came about."""
    host, path = split_url(url)
    deliberate = path in ("", "/") or ts - session.ts > _PAUSE_BEFORE_A_START
    return deliberate and host != host_of(session.url)
