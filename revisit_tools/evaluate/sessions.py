"""Whole sessions, which is what it takes to know the right answers."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from math import inf
from sys import intern
from typing import Any, NamedTuple

import orjson

from revisit_tools.segment.sessions import SWEEP_EVERY, pop_silent
from revisit_tools.stream.record import LONGEST_GAP, Batch, Visit
from revisit_tools.tasks.task import Past


class Session(NamedTuple):
    """A finished session, as columns. `past` is valid until the next session is asked for."""

    user: str
    number: int
    past: Past
    times: tuple[float, ...]
    urls: tuple[str, ...]
    trails: tuple[int, ...]
    starts: tuple[bool, ...]
    offers: tuple[dict[str, Any] | None, ...]
    tags: tuple[int, ...]


class _Open:
    __slots__ = ("latest", "number", "packed", "user")

    latest: float

    def __init__(self, user: str, number: int) -> None:
        self.user, self.number = user, number
        # A day of a busy site's visits waits here. As JSON they take a fifth of the room.
        self.packed = bytearray()


def whole_sessions(
    stream: Iterable[Batch], tag: Callable[[Visit, bool], int] = lambda visit, first: 0
) -> Iterator[Session]:
    """Each session, once it cannot go on. A user's sessions come in order.

    `tag` is called on every visit as it arrives, with whether it is its session's first.
    """
    pasts: dict[str, Past] = {}
    for closed in _closed(stream, tag):
        past = pasts.get(closed.user) or pasts.setdefault(intern(closed.user), Past())
        rows = orjson.loads(b"[" + closed.packed[:-1].replace(b"\n", b",") + b"]")
        session = Session(closed.user, closed.number, past, *zip(*rows, strict=True))
        yield session
        started = past.started
        for url in session.urls:
            if url not in started:
                started[intern(url)] = False
        for url in compress(session.urls, session.starts):
            past.start_count += not started[url]
            started[url] = True


def _closed(stream: Iterable[Batch], tag: Callable[[Visit, bool], int]) -> Iterator[_Open]:
    sessions: dict[str, _Open] = {}
    next_sweep = -inf
    dumps, option = orjson.dumps, orjson.OPT_APPEND_NEWLINE
    for batch in stream:
        for visit in batch:
            user, ts = visit["user"], visit["ts"]
            if ts > next_sweep:
                yield from pop_silent(sessions, ts)
                next_sweep = ts + SWEEP_EVERY
            session = sessions.get(user)
            if session and (
                session.number != visit["session"] or ts - session.latest > LONGEST_GAP
            ):
                yield session
                session = None
            mark = tag(visit, session is None)
            if session is None:
                session = sessions[user] = _Open(user, visit["session"])
            session.latest = ts
            row = ts, visit["url"], visit["trail"], visit["start"], visit.get("offers"), mark
            session.packed += dumps(row, None, option)
    yield from sessions.values()
