from array import array
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from revisit_tools.models.model import Model, Scores
from revisit_tools.stream.times import DAY
from revisit_tools.tasks.context import Context

if TYPE_CHECKING:
    from revisit_tools.models.nb.counts import PairCounts, SessionPath
    from revisit_tools.models.nb.fit import Fit

MOST_WAITING = 1 << 22  # pairs; counting them costs a pass over all the others
SMOOTHING = 50.0


@dataclass(eq=False)
class NaiveBayes(Model):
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

    smoothing: float = SMOOTHING
    weights: str | None = None

    def __post_init__(self) -> None:
        # Numba loads when the model is run, not when it is merely listed.
        from revisit_tools.models.nb import counts, stages

        self._new_path = counts.SessionPath
        self._schedule = stages.read_schedule(self.weights) if self.weights else None
        self._fitted: tuple[tuple[float, list[float]], Fit] | None = None
        self._counted_until = float("-inf")

    @cached_property
    def counts(self) -> "PairCounts":
        from revisit_tools.models.nb.counts import PairCounts

        return PairCounts(phase=(self.freeze_at or 0) % DAY, by_day=self._schedule is not None)

    def observe(self, context: Context) -> None:
        self.follow(context)
        self.counts.add(context.ts, context.notes[self])
        if self.counts.waiting > MOST_WAITING and context.ts // DAY * DAY > self._counted_until:
            self._count_until(context.ts // DAY * DAY)

    def follow(self, context: Context) -> None:
        path: SessionPath = context.notes.get(self) or context.notes.setdefault(
            self, self._new_path()
        )
        url_id = self.counts.id_of(context.url)
        path.step(url_id)
        if len(path.distinct) < len(context.seen):
            path.distinct.append(url_id)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores | None:
        if not (fit := self.fit_for(context.ts)):
            return None
        path: SessionPath = context.notes[self]
        if barred is context.seen:  # which may be too long to look up afresh at every visit
            return fit.best(path.latest(), path.distinct, k)
        return fit.best(path.latest(), array("q", map(self.counts.id_of, barred)), k)

    def merge(self, other: "NaiveBayes") -> None:
        self.counts.merge(other.counts)

    def fit_for(self, ts: float) -> "Fit | None":
        """The model in force at this time, or None before its weights apply."""
        weights = self._schedule.weights_at(ts) if self._schedule else [1.0]
        if weights is None:
            return None
        at = ts // DAY * DAY if self.freeze_at is None else self.freeze_at
        if not self._fitted or self._fitted[0] != (at, weights):
            from revisit_tools.models.nb.fit import Fit
            from revisit_tools.models.nb.stages import Stages

            self._count_until(at)
            end = self.counts.day_of(at + DAY / 2) if self._schedule else 1
            lengths = [self._schedule.interval if self._schedule else 1] * len(weights)
            stages = Stages(self.counts, end, lengths, self.smoothing)
            self._fitted = (at, weights), Fit(stages, weights)
        return self._fitted[1]

    def _count_until(self, end: float) -> None:
        self._fitted = None  # it reads the counts, which are about to move
        self._counted_until = end
        self.counts.count_until(end)
