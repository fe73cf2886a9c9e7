"""Running a `Model`, which takes one visit at a time, in the loop that takes columns."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import accumulate
from math import inf, isnan
from sys import intern
from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.context import Context
from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.history import Seen
from revisit_tools.models.engine.loop import (
    Rules,
    nothing_to_begin,
    nothing_to_observe,
    replay_loop,
    tie_floor,
)
from revisit_tools.models.engine.predictor import Feed, Predictor
from revisit_tools.models.model import Model
from revisit_tools.segment.columns import NONE, Floats, Ints, Records
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.record import HINDSIGHT_FIELDS
from revisit_tools.tasks import TASKS


class _Shortlists(NamedTuple):
    firsts: Ints  # where each visit's begins
    counts: Ints
    urls: Ints
    scores: Floats


class _User(Context):
    __slots__ = ("model",)

    model: Model


@jitable
def _propose(
    lists: _Shortlists, seen: Seen, rules: Rules, visit: Any, at: int, best: Records
) -> int:
    for place in range(lists.counts[at]):
        offer, index = best[place], lists.firsts[at] + place
        offer["url"], offer["score"], offer["note"] = lists.urls[index], lists.scores[index], index
    return int(lists.counts[at])


class Adapter(Predictor):
    """Walks the model through a batch first, and hands the loop a shortlist for each question."""

    loop = replay_loop(nothing_to_begin, nothing_to_observe, _propose)

    def __init__(self, new_model: Callable[[], Model], logarithmic: bool) -> None:
        self._new_model, self.logarithmic = new_model, logarithmic
        self._shared: Model | None = None
        self._users: dict[int, _User] = {}
        self._frozen: set[int | None] = set()
        self._urls: list[str] = []
        self._scores: list[float] = []
        self._shown: list[float] = []
        self._reasons: list[str] = []

    def stretches(self, feed: Feed) -> Iterator[tuple[Any, int]]:
        self._urls, self._scores, self._shown, self._reasons = [], [], [], []
        counts = list(self._walk(feed))
        for user in feed.silent:
            if user in self._users:
                self._users[user].close_session()
        firsts = list(accumulate((max(count, 0) for count in counts), initial=0))
        ids = np.array(feed.urls.ids_of(self._urls), np.int64)
        scores = np.array(self._scores, np.float64)
        yield _Shortlists(np.array(firsts), np.array(counts), ids, scores), len(counts)

    def shown(self, offers: Records, places: Ints) -> Floats:
        return np.asarray(np.array(self._shown)[offers["note"]])

    def reasons(self, offers: Records) -> list[str]:
        return list(map(self._reasons.__getitem__, offers["note"].tolist()))

    def _walk(self, feed: Feed) -> Iterator[int]:
        """The length of each visit's shortlist, or NONE."""
        before_start = TASKS[self.task or "next"].before_start
        columns = feed.visits["user"], feed.visits["opens"], self.is_learnt(feed.visits), feed.asked
        for visit, user_id, opens, is_learnt, asked in zip(
            feed.records(), *(column.tolist() for column in columns), strict=True
        ):
            user = self._users.get(user_id) or self._welcome(user_id, visit["user"])
            model, count = user.model, NONE
            user.ts = visit["ts"]
            if opens:
                user.open_session()
            if not is_learnt:
                self._freeze(model, None if self._shared else user_id)
            elif opens or visit["start"]:
                model.begin_trail(user)
            if asked and before_start:
                count = self._ask(model, user, feed.k)
            if visit["url"] is not None:
                if not visit.keys().isdisjoint(HINDSIGHT_FIELDS):
                    visit = {f: value for f, value in visit.items() if f not in HINDSIGHT_FIELDS}
                user.advance(visit, intern(visit["url"]))
                (model.observe if is_learnt else model.follow)(user)
            yield self._ask(model, user, feed.k) if asked and not before_start else count

    def _welcome(self, user_id: int, name: str) -> _User:
        user = self._users[user_id] = _User(name)
        user.model = model = self._shared or self._new_model()
        model.task, model.scope, model.freeze_at = self.task, self.scope, self.freeze_at
        if self.scope == "site":
            self._shared = model
        return user

    def _freeze(self, model: Model, owner: int | None) -> None:
        if owner not in self._frozen:
            self._frozen.add(owner)
            model.freeze_at = self.freeze_at
            model.on_freeze()

    def _ask(self, model: Model, user: Context, k: int) -> int:
        barred = user.barred_by(TASKS[self.task or "next"])
        if (scores := model.scores(user, k, barred)) is None:
            return NONE
        if not _is_rankable(scores):
            raise UsageError(
                f"{type(model).__name__}.scores must give a dict from URLs to numbers other than "
                f"NaN, not {scores!r:.100}"
            )
        urls = self._shortlist(scores, k, barred)
        if not all(isinstance(url, str) for url in urls):
            raise UsageError(f"{type(model).__name__}.scores must give URLs as text, not {urls[0]}")
        self._urls += urls
        self._scores += (values := list(map(scores.__getitem__, urls)))
        if self.shows_scores:
            self._shown += map(model.shown, values)
        if self.explains:
            self._reasons += [model.explain(user, url) for url in urls]
        return len(urls)

    def _shortlist(self, scores: Mapping[str, float], k: int, barred: Collection[str]) -> list[str]:
        urls, floor = list[str](), -inf
        for url in sorted(scores, key=scores.__getitem__, reverse=True):
            if scores[url] < floor:
                break
            if url not in barred:
                urls.append(url)
                if len(urls) == k:
                    floor = tie_floor(scores[url], self.logarithmic)
        return urls


def _is_rankable(answer: object) -> bool:
    try:
        is_mapping = isinstance(answer, dict | Mapping)
        return is_mapping and not any(map(isnan, answer.values()))  # type: ignore[attr-defined]
    except TypeError:
        return False
