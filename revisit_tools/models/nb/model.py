from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.history import Seen
from revisit_tools.models.engine.loop import (
    Rules,
    nothing_to_begin,
    nothing_to_observe,
    replay_loop,
)
from revisit_tools.models.engine.predictor import Feed, Predictor
from revisit_tools.models.nb.counts import PairCounts, Paths, SessionPaths
from revisit_tools.models.nb.fit import Fit, fitted, search
from revisit_tools.models.nb.stages import Stages, read_schedule
from revisit_tools.segment.columns import NONE, Bools, Ints, Records
from revisit_tools.stream.times import DAY

MOST_WAITING = 1 << 22  # pairs; counting them costs a pass over all the others
SMOOTHING = 50.0


class _State(NamedTuple):
    fit: Fit
    is_ready: bool
    ends: Ints  # of each visit's path
    paths: Paths


@jitable
def _propose(state: _State, seen: Seen, rules: Rules, visit: Any, at: int, best: Records) -> int:
    path = state.paths.urls[state.ends[at] - state.paths.lengths[at] : state.ends[at]]
    return search(state.fit, path, seen, rules, visit, best) if state.is_ready else NONE


@dataclass(eq=False)
class NaiveBayes(Predictor):
    """Naive Bayes on the session's path, with weighted time stages.

    Equations 1 and 2 of Chi, Tsao and Kuo. Over the session's latest 50 distinct URLs a:

        score(b) = ln Σ_t λ_t·P_t(b) + Σ_a ln Σ_t λ_t·P_t(a|b)
        P_t(a|b) = (c_t(a, b) + μ_t·P(a)) / (n_t(b) + μ_t)

    c counts a two or more steps before b. Fitted at the freeze date, or else each UTC midnight.
    """

    task = "path"
    scope = "site"
    logarithmic = True
    reason = "often reached from the pages seen so far"
    loop = replay_loop(nothing_to_begin, nothing_to_observe, _propose, is_light=False)
    keeps_users_apart = False

    smoothing: float = SMOOTHING
    weights: str | None = None

    def __post_init__(self) -> None:
        self._schedule = read_schedule(self.weights) if self.weights else None
        self._paths = SessionPaths()
        self._fitted: tuple[tuple[float, list[float]], Fit] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fitted": None}

    @cached_property
    def counts(self) -> PairCounts:
        return PairCounts(phase=(self.freeze_at or 0) % DAY, by_day=self._schedule is not None)

    def stretches(self, feed: Feed) -> Iterator[tuple[Any, int]]:
        paths = self.learn(feed, self.is_learnt(feed.visits))
        asked, ends = np.flatnonzero(feed.asked), np.cumsum(paths.lengths)
        times = feed.visits["ts"][asked]
        # The fit changes only at midnight, or when other weights come into force.
        periods = np.array([since for since, _ in self._schedule.periods] if self._schedule else [])
        eras = times // DAY + (times[:, None] >= periods).sum(axis=1)
        firsts = np.flatnonzero(np.diff(eras, prepend=-np.inf))
        for first, stop in zip(firsts, [*asked[firsts[1:]], len(feed.visits)], strict=False):
            fit = self.fit_for(times[first])
            yield _State(fit or _NO_FIT, fit is not None, ends, paths), int(stop)
        if not len(asked):
            yield _State(_NO_FIT, False, ends, paths), len(feed.visits)

    def learn(self, feed: Feed, is_learnt: Bools) -> Paths:
        """Note the visits for the next fit. Gives the paths of those that are asked about."""
        if self.counts.waiting > MOST_WAITING:
            self._count_until(feed.visits["ts"][0] // DAY * DAY)
        paths, earlier = self._paths.of(feed, is_learnt)
        self.counts.add(feed.visits["ts"][is_learnt], feed.visits["url"][is_learnt], earlier)
        return paths

    def fit_for(self, ts: float) -> Fit | None:
        """The model in force at this time, or None before its weights apply."""
        weights = self._schedule.weights_at(ts) if self._schedule else [1.0]
        if weights is None:
            return None
        at = ts // DAY * DAY if self.freeze_at is None else self.freeze_at
        if not self._fitted or self._fitted[0] != (at, weights):
            self._count_until(at)
            end = self.counts.day_of(at + DAY / 2) if self._schedule else 1
            lengths = [self._schedule.interval if self._schedule else 1] * len(weights)
            stages = Stages(self.counts, end, lengths, self.smoothing)
            self._fitted = (at, weights), fitted(stages, weights)
        return self._fitted[1]

    def _count_until(self, end: float) -> None:
        self._fitted = None  # it reads the counts, which are about to move
        self.counts.count_until(end)


_NO_FIT = fitted(Stages(PairCounts(0, by_day=False), 1, [1], SMOOTHING), [1.0])
