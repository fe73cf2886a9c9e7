"""What is known of a user at one point of the stream: all that a model may look at."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from revisit_tools.stream.record import Visit

# Shared by all users who are between sessions, and never written to.
_NO_URLS: list[str] = []
_NOTHING: dict[Any, Any] = {}


class History:
    """Distinct URLs, each with the number of the line it was last on. The latest come last."""

    __slots__ = ("earlier", "seen", "starts")

    def __init__(self) -> None:
        self.seen: dict[str, int] = _NOTHING  # in the session in progress
        self.earlier: dict[str, int] = {}  # all the others
        self.starts: dict[str, int] = {}

    def latest_urls(self) -> Iterator[str]:
        return chain(reversed(self.seen), reversed(self.earlier))

    def last_seen(self, url: str) -> int:
        return self.seen.get(url) or self.earlier.get(url, 0)

    def last_started(self, url: str) -> int:
        return self.starts.get(url, 0)

    def note(self, url: str, line: int, start: bool) -> None:
        """Record a visit in a history that has no sessions, as everyone's has none."""
        self.earlier.pop(url, None)
        self.earlier[url] = line
        if start:
            self.starts.pop(url, None)
            self.starts[url] = line


class Context(History):
    """One user's history and session in progress.

    While a `start` offer is made, `ts` and the session have moved on to the trail that is about
    to begin, and all else still describes the visit before it.
    """

    __slots__ = (
        "everyone", "notes", "session", "session_starts", "trail", "trails", "ts", "url", "user",
        "visit",
    )  # fmt: skip

    def __init__(self, user: str, everyone: History) -> None:
        History.__init__(self)
        self.user = user
        self.everyone = everyone  # kept up only while a model runs with scope "site"
        self.ts = 0.0
        self.url = ""
        self.visit: Visit = _NOTHING  # the latest record
        self.session = self.session_starts = self.trail = _NO_URLS  # every URL, in order
        self.trails: dict[int, list[str]] = _NOTHING
        self.notes: dict[Any, Any] = _NOTHING  # for models to use; dropped with the session

    def open_session(self) -> None:
        self.earlier.update(self.seen)
        self.session, self.session_starts = [], []
        self.seen, self.trails, self.notes = {}, {}, {}
        self.trail = _NO_URLS

    def close_session(self) -> None:
        self.earlier.update(self.seen)
        self.session = self.session_starts = self.trail = _NO_URLS
        self.seen = self.trails = self.notes = self.visit = _NOTHING

    def advance(self, visit: Visit, url: str, line: int) -> None:
        self.visit, self.url = visit, url
        self.session.append(url)
        if not self.seen.pop(url, None):
            self.earlier.pop(url, None)
        self.seen[url] = line
        self.trail = self.trails.setdefault(visit["trail"], [])
        self.trail.append(url)
        if visit["start"]:
            self.session_starts.append(url)
            self.starts.pop(url, None)
            self.starts[url] = line
