"""Seeded resampling: intervals for a rate, and paired tests between two models."""

from collections.abc import Sequence
from math import erfc, sqrt

import numpy as np

from revisit_tools.segment.columns import Floats

LEVEL = 0.05
_ROUNDS = 2000
_FEWEST_UNITS = 5  # below this, resampling says nothing
# With more distinct units than this, resampling is slow and gives a normal curve anyway.
_MOST_RESAMPLED = 2000


def interval_of_ratio(gains: Floats, cases: Floats) -> tuple[float, float] | None:
    """The 95% bootstrap interval of Σ gains / Σ cases. Equal units are drawn together."""
    if len(gains) < _FEWEST_UNITS:
        return None
    distinct, counts = np.unique(gains + 1j * cases, return_counts=True)
    if len(distinct) > _MOST_RESAMPLED:
        ratio = float(gains.sum() / cases.sum())
        error = 1.96 * float(np.linalg.norm(gains - ratio * cases) / cases.sum())
        return ratio - error, ratio + error
    draws = _rng().multinomial(len(gains), counts / len(gains), _ROUNDS)
    return _middle((draws @ distinct.real) / (draws @ distinct.imag), len(gains))


def interval_over_days(hits: Floats, cases: Floats) -> tuple[float, float] | None:
    """The same for the mean of users' rates, drawing days. Both are days-by-users tables."""
    days = len(cases)
    if days < _FEWEST_UNITS:
        return None
    draws = _rng().multinomial(days, np.full(days, 1 / days), _ROUNDS)
    drawn_cases = draws @ cases
    rates = draws @ hits / np.maximum(drawn_cases, 1)
    return _middle(rates.sum(axis=1) / (drawn_cases > 0).sum(axis=1), days)


def paired_p(differences: Floats, comparisons: int = 1) -> float:
    """Two-sided: how often flipping the units' signs at random gives a sum this far from 0."""
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    observed, rng = abs(differences.sum()) * (1 - 1e-9), _rng()
    if len(sizes) > _MOST_RESAMPLED:
        return erfc(observed / float(np.linalg.norm(differences)) / sqrt(2))
    # The more comparisons there are, the smaller a p that has to be told from the level.
    repeats = 1 + comparisons // 10
    as_far = 0
    for _ in range(repeats):
        sums = (2 * rng.binomial(counts, 0.5, (_ROUNDS, len(counts))) - counts) @ sizes
        as_far += int((np.abs(sums) >= observed).sum())
    return (as_far + 1) / (repeats * _ROUNDS + 1)


def correlation(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float]:
    """Pearson's r, and its two-sided p.

    With no correlation, arcsin r has a density in proportion to cos^(n − 3).
    """
    r = float(np.corrcoef(xs, ys)[0, 1])
    tail, whole = (np.linspace(np.arcsin(low), np.pi / 2, 20_001) for low in (abs(r), 0))
    areas = [np.trapezoid(np.cos(angles) ** (len(xs) - 3), angles) for angles in (tail, whole)]
    return r, float(areas[0] / areas[1])


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, corrected for how many there are."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for step, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - step) * p_values[index])
        corrected[index] = min(highest, 1.0)
    return corrected


def _rng() -> np.random.Generator:
    return np.random.default_rng(0)


def _middle(samples: Floats, units: int) -> tuple[float, float]:
    """Plain percentiles cover too little when units are few, so they widen as Student's t does."""
    t = 1.96 * (units - 1) / (units - 2.2)  # its 97.5% point, to within 1%
    ordered = np.sort(samples)
    cut = int(len(ordered) * erfc(t * sqrt(units / (units - 1) / 2)) / 2)
    return float(ordered[cut]), float(ordered[-cut - 1])
