"""What a history or a log holds: Table 1 of SmartFavourites, revisits, and a site's sessions."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from math import inf
from sys import intern

from revisit_tools.evaluate.sessions import Session, whole_sessions
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import Record, Stream
from revisit_tools.stream.times import DAY, HOUR, MINUTE, format_day

# How far back a revisit reaches: each bucket holds up to this much.
_TIMES = {"1m": MINUTE, "1h": HOUR, "1d": DAY, "7d": 7 * DAY, "30d": 30 * DAY, "more": inf}
_STEPS = {"1": 1, "2": 2, "3": 3, "10": 10, "100": 100, "more": inf}
_TIME_EDGES, _STEP_EDGES = list(_TIMES.values()), list(_STEPS.values())
PER_USER = ("sessions", "trails", "urls", "visits", "revisited_urls", "days")


def stats(stream: Stream, *, top: int = 10) -> Record:
    """One record for the whole stream, with its `top` entry and exit pages."""
    census = Census(stream)
    users = list(census.by_user())
    total = {field: sum(user[field] for user in users) for field in PER_USER}
    return {
        "since": format_day(min(census.days) * DAY),
        "until": format_day(max(census.days) * DAY),
        "days": len(census.days),
        "users": len(users),
        "sessions": total["sessions"],
        "trails": total["trails"],
        "visits": total["visits"],
        "urls": len(census.urls),
        "revisit_rate": round(1 - total["urls"] / total["visits"], 6),
        "reach_time": dict(zip(_TIMES, census.reach_time, strict=True)),
        "reach_visits": dict(zip(_STEPS, census.reach_steps, strict=True)),
        "per_user": {field: round(count / len(users), 2) for field, count in total.items()},
        "one_page_sessions": census.one_page_sessions,
        "session_visits": _middle(census.session_visits),
        "session_seconds": _middle(census.session_seconds),
        "entries": dict(_commonest(census.entries, top)),
        "exits": dict(_commonest(census.exits, top)),
    }


def user_stats(stream: Stream) -> list[Record]:
    """One record per user, the busiest first."""
    return sorted(Census(stream).by_user(), key=lambda user: (-user["visits"], user["user"]))


class _User:
    __slots__ = ("day", "days", "latest", "revisited", "sessions", "trails", "visits")

    def __init__(self) -> None:
        self.sessions = self.trails = self.visits = self.revisited = self.days = 0
        self.day = -inf
        self.latest: dict[str, tuple[float, int, bool]] = {}  # time, step, and if it was a revisit


class Census:
    def __init__(self, stream: Stream) -> None:
        self.days: set[float] = set()
        self.urls: set[str] = set()
        self.reach_time, self.reach_steps = [0] * len(_TIMES), [0] * len(_STEPS)
        self.entries, self.exits = Counter[str](), Counter[str]()
        self.session_visits, self.session_seconds = Counter[int](), Counter[int]()
        self.one_page_sessions = 0
        self._users: dict[str, _User] = {}
        for session in whole_sessions(with_trails(stream)):
            self._count_session(session)
            self._count_user(self._users.setdefault(session.user, _User()), session)
        if not self._users:
            raise DataError("there are no visits to count; did an earlier stage fail?")

    def by_user(self) -> Iterator[Record]:
        for name, user in self._users.items():
            counts = user.sessions, user.trails, len(user.latest), user.visits, user.revisited
            rate = round(1 - len(user.latest) / user.visits, 6)
            row = dict(zip(PER_USER, (*counts, user.days), strict=True))
            yield {"user": name, **row, "revisit_rate": rate}

    def _count_session(self, session: Session) -> None:
        self.urls.update(session.urls)
        self.entries[session.urls[0]] += 1
        self.exits[session.urls[-1]] += 1
        self.one_page_sessions += len(set(session.urls)) == 1
        self.session_visits[len(session.urls)] += 1
        self.session_seconds[round(session.times[-1] - session.times[0])] += 1

    def _count_user(self, user: _User, session: Session) -> None:
        for step, (ts, url) in enumerate(
            zip(session.times, session.urls, strict=True), user.visits
        ):
            if before := user.latest.get(url):
                self.reach_time[bisect_left(_TIME_EDGES, ts - before[0])] += 1
                self.reach_steps[bisect_left(_STEP_EDGES, step - before[1])] += 1
                user.revisited += not before[2]
            user.latest[intern(url)] = ts, step, bool(before)
            if ts // DAY > user.day:
                user.day, user.days = ts // DAY, user.days + 1
                self.days.add(user.day)
        user.sessions += 1
        user.trails += len(set(session.trails))
        user.visits += len(session.urls)


def _middle(counts: Counter[int]) -> Record:
    values, total = sorted(counts), counts.total()
    reached = list(accumulate(map(counts.__getitem__, values)))
    low, high = (values[bisect_left(reached, n)] for n in ((total + 1) // 2, total // 2 + 1))
    mean = sum(value * count for value, count in counts.items()) / total
    return {"mean": round(mean, 2), "median": (low + high) / 2}


def _commonest(counts: Counter[str], top: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:top]
