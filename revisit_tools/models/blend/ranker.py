"""Ranking candidates, and learning from each case once the stream has revealed its answer."""

from array import array
from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.blend.candidates import MOST_CANDIDATES, TASK_CODES
from revisit_tools.models.blend.cues import Person
from revisit_tools.models.blend.features import column_reasons, describe
from revisit_tools.models.blend.memory import Memory
from revisit_tools.models.blend.network import Floats, Network
from revisit_tools.stream.times import MINUTE
from revisit_tools.tasks import TASKS
from revisit_tools.tasks.context import Context

_LATEST = 12
RATE, CAUTION = 0.02, 1.0
# Every one of the first cases is learnt from, and then ever fewer: the nth with a share of
# this over n. The weights settle long before a large history ends.
EAGER_CASES = 4000
_MOST_WAITING = 1024
_PATIENCE = 30 * MINUTE
# Where in its trail or session a case's answers lie, in steps after the offer.
_ANSWER_STEPS = {"start": (0, 1), "next": (0, 1), "page": (0, 200), "path": (1, 200)}


class Candidates(NamedTuple):
    urls: list[str]
    features: Floats


class _Waiting(NamedTuple):
    candidates: Candidates
    due: float
    visits: list[str]  # the context's own list, which grows as the user goes on
    begin: int
    end: int


class Ranker:
    eager_cases = 100_000

    def __init__(self, task: str, weights: Floats) -> None:
        self._task, self._code = TASKS[task], TASK_CODES[task]
        self._memory = Memory(task)
        self._network = Network(weights, RATE, CAUTION)
        self._columns = len(self._network.weights) - 1
        self._people: dict[str, Person] = {}
        self._waiting: deque[_Waiting] = deque()
        self._cases, self._credit = 0, 0.0
        self._cues: tuple[int, ...] = ()
        self._candidates: Candidates | None = None

    def await_start(self, context: Context) -> None:
        self._cues, self._candidates = self._person(context).before_start(context), None

    def remember(self, context: Context, frozen: bool) -> None:
        url = self._memory.id_of(context.url)
        self._cues = self._person(context).after_visit(context, url, self._memory.hosts[url])
        self._candidates = None
        self._memory.remember(self._cues, frozen)

    def study(self, context: Context) -> None:
        """Learn from the cases whose answers are in, and perhaps add this moment to them."""
        waiting = self._waiting
        while waiting and (context.ts > waiting[0].due or len(waiting[0].visits) >= waiting[0].end):
            (urls, features), _, visits, begin, end = waiting.popleft()
            answers = set(visits[begin:end])
            if not answers.isdisjoint(urls):
                self.learn(features, np.fromiter(map(answers.__contains__, urls), np.bool_))
        self._cases += 1
        own_cases = self._cues[2 if self._task.before_start else 1] + 1
        self._credit += min(1, EAGER_CASES / own_cases, self.eager_cases / self._cases)
        if self._credit >= 1 and len(waiting) < _MOST_WAITING:
            self._credit %= 1
            candidates = self.candidates(context, frozen=False)
            visits = context.trail if self._task.name == "page" else context.session
            begin, end = (len(visits) + steps for steps in _ANSWER_STEPS[self._task.name])
            if len(candidates.urls) > 1:
                waiting.append(_Waiting(candidates, context.ts + _PATIENCE, visits, begin, end))

    def learn(self, features: Floats, hits: NDArray[np.bool_]) -> None:
        self._network.learn(features, hits)

    def candidates(self, context: Context, frozen: bool) -> Candidates:
        if self._candidates is None:
            memory = self._memory
            latest = array(
                "q", map(memory.ids.__getitem__, islice(self._task.latest(context), _LATEST))
            )
            ids = np.empty(MOST_CANDIDATES, np.int64)
            table = np.empty((MOST_CANDIDATES, self._columns), np.float32)
            count = describe(
                memory.arrays, memory.reads, self._cues, self._code, frozen, latest, ids, table
            )
            urls = list(map(memory.urls.__getitem__, ids[:count].tolist()))
            self._candidates = Candidates(urls, table[:count])
        return self._candidates

    def scores(self, context: Context, frozen: bool) -> dict[str, float]:
        urls, features = self.candidates(context, frozen)
        return dict(zip(urls, self._network.scores(features).tolist(), strict=True)) if urls else {}

    def explain(self, url: str) -> str:
        assert self._candidates
        urls, features = self._candidates
        gains = self._network.contributions(features, urls.index(url)).tolist()
        by_reason: dict[str, float] = {}
        for reason, gain in zip(column_reasons(self._task.name), gains, strict=True):
            by_reason[reason] = by_reason.get(reason, 0) + gain
        return max(filter(None, by_reason), key=by_reason.__getitem__)

    def _person(self, context: Context) -> Person:
        people = self._people
        return people.get(context.user) or people.setdefault(context.user, Person(len(people)))
