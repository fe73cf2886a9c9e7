"""Ranking candidates, and learning from each case once the stream has revealed its answer."""

from array import array
from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.blend.candidates import MOST_CANDIDATES, TASK_CODES
from revisit_tools.models.blend.features import column_reasons, describe
from revisit_tools.models.blend.memory import Memory
from revisit_tools.models.blend.network import Floats, Network
from revisit_tools.stream.times import MINUTE
from revisit_tools.tasks import TASKS
from revisit_tools.tasks.context import Context

_LATEST = 12
_ROOM_FOR_IDS = bytes(8 * (MOST_CANDIDATES - _LATEST))
# Where neighbouring cases share their answers, each one says less.
RATES = {"start": 0.05, "page": 0.01, "next": 0.04, "path": 0.02}
CAUTION = 1.0
# Every one of a user's first cases is learnt from, and then ever fewer: the nth with a share of
# this over n. The weights settle long before a large history ends.
EAGER_CASES = 2000
_MOST_WAITING = 1024
_PATIENCE = 30 * MINUTE
# Where in its trail or session a case's answers lie, in steps after the offer.
_ANSWER_STEPS = {"start": (0, 1), "next": (0, 1), "page": (0, 200), "path": (1, 200)}


class Candidates(NamedTuple):
    ids: "array[int]"
    features: Floats


class _Waiting(NamedTuple):
    candidates: Candidates
    due: float
    visits: list[str]  # the context's own list, which grows as the user goes on
    begin: int
    end: int


class Ranker:
    eager_cases = 100_000  # the same, over all users

    def __init__(self, task: str, weights: Floats) -> None:
        self._task, self._code = TASKS[task], TASK_CODES[task]
        self._memory = Memory(task)
        self._network = Network(weights, RATES[task], CAUTION)
        self._columns = len(self._network.weights) - 1
        self._waiting: deque[_Waiting] = deque()
        self._cases, self._credit = 0, 0.0
        self._cases_of: dict[str, int] = {}
        self._candidates: Candidates | None = None  # of the present moment

    def remember(self, context: Context, frozen: bool) -> None:
        self._memory.remember(context, frozen)
        self._candidates = None

    def study(self, context: Context) -> None:
        """Learn from the cases whose answers are in, and perhaps add this moment to them."""
        waiting = self._waiting
        while waiting and (context.ts > waiting[0].due or len(waiting[0].visits) >= waiting[0].end):
            (ids, features), _, visits, begin, end = waiting.popleft()
            answers = set(map(self._memory.ids.__getitem__, visits[begin:end]))
            if not answers.isdisjoint(ids):
                self.learn(features, np.fromiter(map(answers.__contains__, ids), np.bool_))
        self._cases += 1
        own_cases = self._cases_of[context.user] = self._cases_of.get(context.user, 0) + 1
        self._credit += min(1, EAGER_CASES / own_cases, self.eager_cases / self._cases)
        if self._credit >= 1 and len(waiting) < _MOST_WAITING:
            self._credit %= 1
            ids, features = self._gathered(context, frozen=False)
            visits = context.trail if self._task.name == "page" else context.session
            begin, end = _ANSWER_STEPS[self._task.name]
            if len(ids) > 1:
                # The copy frees the whole table, which the next offer then finds in the cache.
                kept, due = Candidates(ids, features.copy()), context.ts + _PATIENCE
                waiting.append(_Waiting(kept, due, visits, len(visits) + begin, len(visits) + end))

    def learn(self, features: Floats, hits: NDArray[np.bool_]) -> None:
        self._network.learn(features, hits)

    def scores(self, context: Context, k: int, frozen: bool) -> dict[str, float]:
        (ids, features), urls = self._gathered(context, frozen), self._memory.urls
        places, scores = self._network.best(features, k) if ids else ((), ())
        return {urls[ids[place]]: score for place, score in zip(places, scores, strict=True)}

    def explain(self, url: str) -> str:
        assert self._candidates
        ids, features = self._candidates
        gains = self._network.contributions(features, ids.index(self._memory.ids[url])).tolist()
        by_reason: dict[str, float] = {}
        for reason, gain in zip(column_reasons(self._task.name), gains, strict=True):
            if reason and gain:
                by_reason[reason] = by_reason.get(reason, 0) + gain
        return max(by_reason, key=by_reason.__getitem__, default="among the likeliest")

    def _gathered(self, context: Context, frozen: bool) -> Candidates:
        if self._candidates is None:
            memory = self._memory
            if self._task.before_start:
                memory.await_start(context)
            latest = islice(self._task.latest(context), _LATEST)
            ids = array("q", map(memory.ids.__getitem__, latest))
            recent = len(ids)
            ids.frombytes(_ROOM_FOR_IDS)
            table = np.empty((MOST_CANDIDATES, self._columns), np.float32)
            count = describe(memory.arrays(), memory.reads, self._code, frozen, recent, ids, table)
            self._candidates = Candidates(ids[:count], table[:count])
        return self._candidates
