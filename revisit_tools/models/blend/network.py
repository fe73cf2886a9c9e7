"""A small neural ranker: two hidden layers, a softmax over the candidates, and Adagrad."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.blend.columns import GROUP
from revisit_tools.models.engine.compiling import vectorized
from revisit_tools.segment.columns import Bools, Ints

Floats32 = NDArray[np.float32]

UNITS, UPPER_UNITS = 48, 16
# Weights are rows of UNITS numbers. These come first, and then a row for each feature.
_UPPER, _DIRECT, _OUTPUT, _UPPER_BIAS = 0, UPPER_UNITS, UPPER_UNITS + 1, UPPER_UNITS + 2
OWN_ROWS = (*(f"upper unit {unit}" for unit in range(UPPER_UNITS)), "direct", "output", "bias")
_FEATURES = len(OWN_ROWS)

_CASES_A_STEP = 4
_NEGLIGIBLE_ERROR = 0.001
_AVERAGED = 0.05  # the share of all steps so far that the average mostly rests on
_ZERO = np.float32(0)


class Network(NamedTuple):
    weights: Floats32
    averaged: Floats32  # over the latest steps, which ranks better than any one of them
    gradient: Floats32
    squares: Floats32  # Adagrad's accumulator
    cases: Ints  # one number
    rate: float

    @classmethod
    def of(cls, weights: Floats32, rate: float, initial_accumulator: float) -> "Network":
        squares = np.full_like(weights, initial_accumulator)
        cases = np.zeros(1, np.int64)
        return cls(weights.copy(), weights.copy(), np.zeros_like(weights), squares, cases, rate)


class Activity(NamedTuple):
    """Of the network, on one table of candidates."""

    units: Floats32
    upper: Floats32
    scores: Floats32  # the logarithm of each candidate's chance
    slopes: Floats32  # of the units, for one candidate and for all

    @classmethod
    def with_room(cls, rows: int) -> "Activity":
        shapes = (rows, UNITS), (rows, UPPER_UNITS), rows, (2, UNITS)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))


def random_weights(features: int) -> Floats32:
    return np.random.default_rng(0).normal(0, 0.1, (_FEATURES + features, UNITS)).astype(np.float32)


@vectorized
def score_candidates(weights: Floats32, table: Floats32, activity: Activity) -> None:
    """Row 0 of the table has the features that all candidates share, and they follow."""
    units, upper, scores = activity.units, activity.upper, activity.scores
    top = np.float32(-1e30)
    for row in range(len(table)):
        for unit in range(UNITS):
            units[row, unit] = units[0, unit] if row else _ZERO
        for at in range(0, table.shape[1], GROUP):
            a, b, c, d = table[row, at], table[row, at + 1], table[row, at + 2], table[row, at + 3]
            if abs(a) + abs(b) + abs(c) + abs(d):
                first = _FEATURES + at
                for unit in range(UNITS):
                    units[row, unit] += (
                        a * weights[first, unit] + b * weights[first + 1, unit]
                    ) + (c * weights[first + 2, unit] + d * weights[first + 3, unit])
        if row:
            total = _ZERO
            for unit in range(UNITS):
                units[row, unit] = max(units[row, unit], _ZERO)
                total += units[row, unit] * weights[_DIRECT, unit]
            for above in range(UPPER_UNITS):
                level = weights[_UPPER_BIAS, above]
                for unit in range(UNITS):
                    level += units[row, unit] * weights[_UPPER + above, unit]
                upper[row, above] = max(level, _ZERO)
                total += upper[row, above] * weights[_OUTPUT, above]
            scores[row], top = total, max(top, total)
    total = _ZERO
    for row in range(1, len(table)):
        total += np.exp(scores[row] - top)
    for row in range(1, len(table)):
        scores[row] -= top + np.log(total)


@vectorized
def learn(network: Network, table: Floats32, hits: Bools, activity: Activity) -> None:
    """Go down the cross-entropy against an equal share for each hit."""
    weights, gradient, slopes = network.weights, network.gradient, activity.slopes
    score_candidates(weights, table, activity)
    hit_count = 0
    for row in range(1, len(table)):
        hit_count += hits[row]
    for unit in range(UNITS):
        slopes[1, unit] = 0
    owed = _ZERO
    for row in range(1, len(table)):
        # Unlikely candidates pool their errors, and now and then one of them stands for all.
        error = np.exp(activity.scores[row]) - np.float32(hits[row] / hit_count)
        if not hits[row] and error < _NEGLIGIBLE_ERROR:
            owed += error
            if owed < _NEGLIGIBLE_ERROR:
                continue
            error, owed = owed, _ZERO
        find_slopes(weights, activity, row)
        for above in range(UPPER_UNITS):
            if activity.upper[row, above] > 0:
                pull = error * weights[_OUTPUT, above]
                gradient[_OUTPUT, above] += error * activity.upper[row, above]
                gradient[_UPPER_BIAS, above] += pull
                for unit in range(UNITS):
                    gradient[_UPPER + above, unit] += pull * activity.units[row, unit]
        for unit in range(UNITS):
            gradient[_DIRECT, unit] += error * activity.units[row, unit]
            slopes[0, unit] *= error
            slopes[1, unit] += slopes[0, unit]
        _add_gradient(gradient, table[row], slopes[0])
    _add_gradient(gradient, table[0], slopes[1])
    network.cases[0] += 1
    if network.cases[0] % _CASES_A_STEP == 0:
        _descend(network)


@vectorized
def find_slopes(weights: Floats32, activity: Activity, row: int) -> None:
    """How a candidate's score rises with each unit's input, into the first row of the slopes."""
    slopes = activity.slopes
    for unit in range(UNITS):
        slopes[0, unit] = weights[_DIRECT, unit]
    for above in range(UPPER_UNITS):
        if activity.upper[row, above] > 0:
            for unit in range(UNITS):
                slopes[0, unit] += weights[_OUTPUT, above] * weights[_UPPER + above, unit]
    for unit in range(UNITS):
        slopes[0, unit] = slopes[0, unit] if activity.units[row, unit] > 0 else _ZERO


@vectorized
def slope_of(weights: Floats32, activity: Activity, column: int) -> Any:
    """How the score that `find_slopes` was last called for rises with a feature."""
    total = _ZERO
    for unit in range(UNITS):
        total += activity.slopes[0, unit] * weights[_FEATURES + column, unit]
    return total


@vectorized
def _add_gradient(gradient: Floats32, features: Floats32, slopes: Floats32) -> None:
    for at in range(len(features)):
        if features[at]:
            for unit in range(UNITS):
                gradient[_FEATURES + at, unit] += features[at] * slopes[unit]


@vectorized
def _descend(network: Network) -> None:
    weights, averaged, gradient, squares = network[:4]
    rate, steps = np.float32(network.rate), network.cases[0] // _CASES_A_STEP
    newest = np.float32(1 / (1 + _AVERAGED * steps))
    for row in range(len(weights)):
        for unit in range(UNITS):
            slope, gradient[row, unit] = gradient[row, unit], _ZERO
            squares[row, unit] += slope * slope
            weights[row, unit] -= rate * slope / np.sqrt(squares[row, unit])
            averaged[row, unit] += newest * (weights[row, unit] - averaged[row, unit])
