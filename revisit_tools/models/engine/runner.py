"""Driving one model through the loop, batch after batch."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from math import inf
from typing import Any, NamedTuple, Protocol

import numpy as np

from revisit_tools.models.engine.history import History
from revisit_tools.models.engine.loop import OFFER, OUTCOME, Rules, Work
from revisit_tools.models.engine.predictor import Feed, Predictor
from revisit_tools.models.engine.sequences import SessionNotes
from revisit_tools.segment.columns import NONE, Ints, Records
from revisit_tools.stream.batch import Column
from revisit_tools.stream.numbering import Numbering
from revisit_tools.tasks.task import Barred, Task

FILLING_REASON = "visited recently"


class Offered(NamedTuple):
    """What a batch was offered, as ids."""

    places: Ints  # of the visits that have a list, if only an empty one
    outcomes: Records  # of those visits
    offers: Records  # all of their lists, end to end


class Offering(Protocol):
    def fields(self, feed: Feed) -> dict[str, Column]:
        """`offers` and its companions for each visit, or None where it has none."""

    def freeze(self, at: float | None) -> None: ...


class Runner:
    def __init__(self, model: Predictor, task: Task, fill: bool) -> None:
        self.model, self._task, self._fill = model, task, fill
        self._history, self._trails = History(), SessionNotes()

    def freeze(self, at: float | None) -> None:
        self.model.freeze_at = at

    def run(self, feed: Feed) -> Offered:
        places = np.arange(len(feed.visits))
        if self._task.before_start:
            feed = feed._replace(asked=feed.asked & feed.visits["start"])
            if not self.model.needs_every_visit:
                places = np.flatnonzero(feed.visits["start"] | feed.visits["opens"])
                feed = feed.only(places)
        work, start = None, 0
        for state, stop in self.model.stretches(feed):
            work = work or self._work(feed)  # by now, a user's model has named its own URLs
            seen = self._history.with_room(stop - start, feed.users, len(feed.urls))
            self.model.loop(stop - start, state, seen, self._rules(feed), work, start, stop)
            start = stop
        if work is None:
            return Offered(places, np.zeros(0, OUTCOME), np.zeros(0, OFFER))
        self._fed_at = np.flatnonzero(work.outcomes["offered"] != NONE)
        outcomes = work.outcomes[self._fed_at]
        return Offered(places[self._fed_at], outcomes, work.offers[: work.used[0]])

    def fields(self, feed: Feed) -> dict[str, Column]:
        places, outcomes, offers = self.run(feed)
        lengths = outcomes["offered"]
        spans = list(pairwise(accumulate(lengths.tolist(), initial=0)))

        def as_lists(values: list[Any]) -> Column:
            return _spread([values[a:b] for a, b in spans], places, len(feed.visits))

        names = feed.urls.names
        fields = {"offers": as_lists([names[url] for url in offers["url"].tolist()])}
        if (padded := lengths - outcomes["ranked"]).any():
            counts = [count or None for count in padded.tolist()]
            fields["padded"] = _spread(counts, places, len(feed.visits))
        if len(places) and (self.model.shows_scores or self.model.explains):
            ends = np.cumsum(lengths) - padded
            own = np.flatnonzero(np.arange(len(offers)) < np.repeat(ends, lengths))
            if self.model.shows_scores:
                shown = self.model.shown(offers[own], np.repeat(self._fed_at, lengths)[own])
                fields["scores"] = as_lists(_spread(shown.tolist(), own, len(offers)))
            if self.model.explains:
                reasons = self.model.reasons(offers[own])
                fields["reasons"] = as_lists(_spread(reasons, own, len(offers), FILLING_REASON))
        return fields

    def _rules(self, feed: Feed) -> Rules:
        model, task = self.model, self._task
        return Rules(
            min(feed.k, len(feed.urls)),
            task.barred.value,
            task.before_start,
            inf if model.freeze_at is None else float(model.freeze_at),
            model.scope == "site",
            model.logarithmic,
            self._fill,
        )

    def _work(self, feed: Feed) -> Work:
        visits, outcomes = feed.visits, np.full(len(feed.visits), NONE, OUTCOME)
        previous = np.full(len(visits), NONE)
        if Barred.TRAIL_PREVIOUS in self._task.barred:
            previous[:] = self._trails.earlier(feed, visits["trail"], 1)[0]
        shortlist = np.empty(len(feed.urls) + 1, OFFER)
        offers = np.empty(np.count_nonzero(feed.asked) * self._rules(feed).k, OFFER)
        return Work(
            visits, feed.asked, previous, shortlist, outcomes, offers, np.zeros(1, np.int64)
        )


class RunnerPerUser:
    """Scope "user" for a model that cannot keep users apart: each is alone in a replay."""

    def __init__(self, new_runner: Callable[[], Runner]) -> None:
        self._new_runner = new_runner
        self._by_user: dict[int, tuple[Runner, Numbering]] = {}

    def freeze(self, at: float | None) -> None:
        for runner, _ in self._by_user.values():
            runner.freeze(at)

    def fields(self, feed: Feed) -> dict[str, Column]:
        users, fields = feed.visits["user"], dict[str, Column]()
        order = np.argsort(users, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(users[order])) + 1):
            if (user := int(users[rows[0]])) not in self._by_user:
                self._by_user[user] = self._new_runner(), Numbering()
            runner, urls = self._by_user[user]
            own = feed.only(rows)._replace(silent=[], users=1, urls=urls)
            is_visit = own.visits["url"] != NONE
            names = map(feed.urls.names.__getitem__, own.visits["url"][is_visit].tolist())
            own.visits["user"], own.visits["url"][is_visit] = 0, urls.ids_of(names)
            for field, values in runner.fields(own).items():
                if field not in fields:
                    fields[field] = [None] * len(users)
                for row, value in zip(rows.tolist(), values, strict=True):
                    fields[field][row] = value
        return fields


def _spread(values: list[Any], places: Ints, size: int, blank: Any = None) -> Column:
    if len(values) == size:
        return values
    column = [blank] * size
    for place, value in zip(places.tolist(), values, strict=True):
        column[place] = value
    return column
