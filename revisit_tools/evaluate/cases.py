"""Judging offers: which visits are cases, and at which place each model has its first hit."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from revisit_tools.evaluate.roster import Roster
from revisit_tools.evaluate.sessions import Session, whole_sessions
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import Batch, Record, Stream, Visit
from revisit_tools.stream.times import DAY, format_day
from revisit_tools.tasks import TASKS

Grouping: TypeAlias = Literal["user", "week", "position"]

MISS = 0
NO_OFFER = -1

_WEEK = 7 * DAY
_A_MONDAY = 4 * DAY
_GROUPINGS: dict[Grouping | None, Callable[[Visit, bool], Hashable]] = {
    None: lambda visit, first: None,
    "user": lambda visit, first: visit["user"],
    "week": lambda visit, first: format_day((visit["ts"] - _A_MONDAY) // _WEEK * _WEEK + _A_MONDAY),
    "position": lambda visit, first: "first" if first else "later",
}


class Cohort(NamedTuple):
    """The visits of one group during which the same models were being scored."""

    group: Any
    labels: dict[str, tuple[str, ...]]


class Judge:
    """Reads one stream, and sorts its visits into cohorts."""

    def __init__(self, by: Grouping | None = None, since: float | None = None) -> None:
        self.roster = Roster(since)
        self.cohorts: list[Cohort] = []
        self.visits: list[int] = []  # of each cohort
        self._group_of = _GROUPINGS[by]
        self._labels: dict[str, tuple[str, ...]] = {}
        self._current: dict[Hashable, int] = {}

    def sessions(self, stream: Stream) -> Iterator[Session]:
        """Whole sessions, whose tags are indexes into `cohorts`."""
        return whole_sessions(self._batches(with_trails(stream)), self._tag)

    def _batches(self, stream: Stream) -> Iterator[Batch]:
        for labels, batch in self.roster.stretches(stream):
            if batch and labels is not self._labels:
                self._labels, self._current = labels, {}
            yield batch

    def _tag(self, visit: Visit, first: bool) -> int:
        group = self._group_of(visit, first)
        index = self._current.get(group)
        if index is None:
            index = self._current[group] = len(self.cohorts)
            self.cohorts.append(Cohort(group, self._labels))
            self.visits.append(0)
        self.visits[index] += 1
        return index


def lists_of(offers: dict[str, Any] | None, task: str) -> dict[str, list[str] | None]:
    """A visit's offers for one task, by label."""
    return (offers and offers.get(task)) or {}


def first_hit(offered: Sequence[str] | None, is_hit: Callable[[str], bool]) -> int:
    """The place of the first hit, counted from 1, or else MISS or NO_OFFER."""
    if not offered:
        return NO_OFFER
    for place, url in enumerate(offered, 1):
        if is_hit(url):
            return place
    return MISS


def require_offers(roster: Roster) -> None:
    if not roster.visits:
        raise DataError("there are no visits to score; did an earlier stage fail?")
    if not roster.labels:
        raise DataError(
            "no visit has offers; put predict before score, with any --freeze date inside the data"
        )


def cases(stream: Stream, *, since: float | None = None) -> Iterator[list[Record]]:
    """One flat record per case and model, a session at a time as each one ends."""
    judge = Judge(since=since)
    for session in judge.sessions(stream):
        rows = [
            _row(session, place, task, label, is_hit)
            for task in judge.roster.labels
            for place, is_hit, _ in TASKS[task].cases(
                session.urls, session.trails, session.starts, session.past
            )
            for label in judge.cohorts[session.tags[place]].labels.get(task, ())
        ]
        if rows:
            yield sorted(rows, key=lambda row: row["step"])
    require_offers(judge.roster)


def _row(
    session: Session, place: int, task: str, label: str, is_hit: Callable[[str], bool]
) -> Record:
    offered = lists_of(session.offers[place], task).get(label) or ()
    rank = first_hit(offered, is_hit)
    return {
        "ts": session.times[place],
        "user": session.user,
        "session": session.number,
        "step": place + 1,
        "url": session.urls[place],
        "task": task,
        "model": label,
        "offered": len(offered),
        "hit": rank > 0,
        "rank": rank if rank > 0 else None,
    }
