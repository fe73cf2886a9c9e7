"""Whole sessions, with the place of each model's first hit beside its offers."""

from collections.abc import Callable, Iterator
from heapq import nlargest
from itertools import count
from math import inf

from revisit_tools.evaluate.cases import first_hit, lists_of
from revisit_tools.evaluate.sessions import whole_sessions
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.record import Record, Stream, Visit
from revisit_tools.tasks import TASKS

_NOT_SHOWN = -1


def show(
    stream: Stream,
    *,
    last: int = 5,
    user: str | None = None,
    session: int | None = None,
    since: float | None = None,
    until: float | None = None,
) -> list[Record]:
    """The `last` sessions that have visits which pass the filters, oldest first.

    A visit that is a case gets `hits`: by task and model, the place of the first hit, or None.
    """
    begin, end = -inf if since is None else since, inf if until is None else until

    def is_shown(visit: Visit) -> bool:
        is_theirs = user in (None, visit["user"]) and session in (None, visit["session"])
        return is_theirs and begin <= visit["ts"] < end

    return nlargest(last, _judged(stream, is_shown), key=lambda record: record["ts"])[::-1]


def _judged(stream: Stream, is_shown: Callable[[Visit], bool]) -> Iterator[Record]:
    held: dict[int, Visit] = {}
    tags = count()

    def hold(visit: Visit, first: bool) -> int:
        if not is_shown(visit):
            return _NOT_SHOWN
        held[tag := next(tags)] = visit
        return tag

    for whole in whole_sessions(with_trails(stream), hold):
        visits = {at: held.pop(tag) for at, tag in enumerate(whole.tags) if tag != _NOT_SHOWN}
        offered = {task for visit in visits.values() for task in visit.get("offers") or ()}
        for task in filter(offered.__contains__, TASKS):
            for at, is_hit, _ in TASKS[task].cases(
                whole.urls, whole.trails, whole.starts, whole.past
            ):
                if at in visits and (lists := lists_of(whole.offers[at], task)):
                    places = {label: first_hit(urls, is_hit) for label, urls in lists.items()}
                    hits = {label: place if place > 0 else None for label, place in places.items()}
                    visits[at].setdefault("hits", {})[task] = hits
        if shown := list(visits.values()):
            yield {
                "ts": shown[0]["ts"],
                "user": whole.user,
                "session": whole.number,
                "visits": shown,
            }
