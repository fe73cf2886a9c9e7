"""Five ways to weigh the older stages by how well they foretell the newest, the reference."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from revisit_tools.evaluate.arrays import run_starts
from revisit_tools.models.nb.counts import DAY_BITS, DAY_MASK, URL_BITS, URL_MASK
from revisit_tools.models.nb.stages import Stages
from revisit_tools.segment.columns import Floats, Ints

_EM_ROUNDS = 100


class Evidence:
    """Stage 0 is the reference. Arrays over the older stages leave out the empty ones."""

    def __init__(self, stages: Stages, urls: list[str], top: int) -> None:
        self.stages, self._urls, self.top = stages, urls, top
        self.live: Ints = np.flatnonzero(stages.visits[1:] > 0) + 1
        self._stage_of = stages.of_day.astype(np.int32)[stages.counts.pairs.keys & DAY_MASK]
        self.pairs, self.reference_counts = self._pairs_of(0)

    @property
    def usable(self) -> bool:
        return bool(len(self.live) and len(self.pairs))

    def weights(self, method: str) -> list[float]:
        """Newest first, summing to 1."""
        strengths = METHODS[method](self)
        weights = np.zeros(len(self.stages.visits))
        weights[self.live] = strengths if strengths.any() else 1
        return [float(weight) for weight in weights[1:] / weights.sum()]

    @cached_property
    def likelihoods(self) -> Floats:
        """P_t(a|b) for the reference's pairs, at [t, pair]."""
        stages, a, b = self.stages, self.pairs >> URL_BITS, self.pairs & URL_MASK
        table = np.zeros((len(self.live), len(self.pairs)))
        for row, t in zip(table, self.live, strict=True):
            pairs, counts = self._pairs_of(t)
            _, here, there = np.intersect1d(self.pairs, pairs, True, return_indices=True)
            row[here] = counts[there]
            row[:] = (row + stages.mu[t] * stages.shares[a]) / (stages.n[b, t] + stages.mu[t])
        return table

    def top_list(self, stage: int) -> list[str]:
        """The URLs b with the largest Σ_a c_t(a, b), ties by URL."""
        pairs, counts = self._pairs_of(stage)
        totals, urls = np.bincount(pairs & URL_MASK, counts), self._urls
        least = min(np.sort(totals)[-self.top :], default=1)
        ranked = sorted((-totals[b], urls[b]) for b in np.flatnonzero(totals >= max(least, 1)))
        return [url for _, url in ranked[: self.top]]

    def _pairs_of(self, stage: int) -> tuple[Ints, Floats]:
        table, within = self.stages.counts.pairs, self._stage_of == stage
        pairs = table.keys[within] >> DAY_BITS  # in order, a pair's days side by side
        firsts = np.flatnonzero(run_starts(pairs))
        return pairs[firsts], np.add.reduceat(table.counts[within], firsts).astype(np.float64)


def rank_agreement(reference: list[str], stage: list[str], top: int) -> float:
    """Equation 5, as the paper's own example reads it: Σ (N + 1 − place there) / (place here)."""
    there = {url: place for place, url in enumerate(reference, 1)}
    return sum((top + 1 - there[url]) / here for here, url in enumerate(stage, 1) if url in there)


def _probability(evidence: Evidence) -> Floats:
    """Equation 3, over the reference's pairs: Σ c_ref(a, b)·P_t(a|b)."""
    return evidence.likelihoods @ evidence.reference_counts


def _rank(evidence: Evidence) -> Floats:
    reference = evidence.top_list(0)
    lists = map(evidence.top_list, evidence.live.tolist())
    return np.array([rank_agreement(reference, each, evidence.top) for each in lists])


def _em(evidence: Evidence) -> Floats:
    """The mixture of equation 2 under which the reference's pairs are likeliest."""
    table, weights = evidence.likelihoods, _uniform(evidence)
    for _ in range(_EM_ROUNDS):
        weights = weights * (table @ (evidence.reference_counts / (weights @ table)))
        weights /= weights.sum()
    return weights


def _uniform(evidence: Evidence) -> Floats:
    return np.ones(len(evidence.live))


def _latest(evidence: Evidence) -> Floats:
    return np.eye(1, len(evidence.live)).ravel()


METHODS: dict[str, Callable[[Evidence], Floats]] = {
    "probability": _probability,
    "rank": _rank,
    "em": _em,
    "uniform": _uniform,
    "latest": _latest,
}
