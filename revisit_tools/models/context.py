"""What is known of a user at one point of the stream: all that a `Model` may look at."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from revisit_tools.stream.record import Visit
from revisit_tools.tasks.task import Barred, Task

# Shared by all users who are between sessions, and never written to.
_NO_URLS: list[str] = []
_NOTHING: dict[Any, Any] = {}


class Context:
    """One user's history and session in progress.

    While a `start` offer is made, `ts` and the session have moved on to the trail that is about
    to begin, and all else still describes the visit before it.
    """

    __slots__ = (
        "_earlier", "_seen", "_trails", "notes", "session", "session_starts", "trail", "ts", "url",
        "user", "visit",
    )  # fmt: skip

    def __init__(self, user: str) -> None:
        self.user = user
        self.ts = 0.0
        self.url = ""
        self.visit: Visit = _NOTHING  # the latest record
        self.session = self.session_starts = self.trail = _NO_URLS  # every URL, in order
        self.notes: dict[Any, Any] = _NOTHING  # for models to use; dropped with the session
        self._trails: dict[int, list[str]] = _NOTHING
        # Distinct URLs, the latest last: those of the session in progress, and all the others.
        self._seen: dict[str, bool] = _NOTHING
        self._earlier: dict[str, bool] = {}

    def latest_urls(self) -> Iterator[str]:
        return chain(reversed(self._seen), reversed(self._earlier))

    def barred_by(self, task: Task) -> Collection[str]:
        if task.barred is Barred.THIS_URL:
            return (self.url,)
        if Barred.SESSION in task.barred:
            return self._seen
        return self.trail[-2:] if task.barred else ()

    def open_session(self) -> None:
        self.close_session()
        self.session, self.session_starts = [], []
        self._seen, self._trails, self.notes = {}, {}, {}

    def close_session(self) -> None:
        self._earlier.update(self._seen)
        self.session = self.session_starts = self.trail = _NO_URLS
        self._seen = self._trails = self.notes = _NOTHING

    def advance(self, visit: Visit, url: str) -> None:
        self.visit, self.url = visit, url
        self.session.append(url)
        if not self._seen.pop(url, None):
            self._earlier.pop(url, None)
        self._seen[url] = True
        self.trail = self._trails.setdefault(visit["trail"], [])
        self.trail.append(url)
        if visit["start"]:
            self.session_starts.append(url)
