"""A small neural ranker: one hidden layer, a softmax over the candidates, and Adagrad."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from revisit_tools.models.compiling import compiled

Floats = NDArray[np.float32]


class Network:
    """The last row of `weights` is the output layer. The others are one per feature."""

    def __init__(self, weights: Floats, rate: float, caution: float) -> None:
        self.weights = weights
        self._rate, self._caution = rate, caution
        self._squares: Floats | None = None

    def scores(self, features: Floats) -> Floats:
        """The logarithm of each candidate's chance."""
        return _log_chances(features, self.weights)[0]

    def learn(self, features: Floats, hits: NDArray[np.bool_]) -> None:
        if self._squares is None:  # until now, the weights were shared with other instances
            self.weights = self.weights.copy()
            self._squares = np.full_like(self.weights, self._caution)
        _learn(features, hits, self.weights, self._squares, np.float32(self._rate))

    def contributions(self, features: Floats, candidate: int) -> Floats:
        """What each feature adds to a candidate's score, over the average candidate's."""
        inner, outer = self.weights[:-1], self.weights[-1]
        slopes = inner @ (outer * (features[candidate] @ inner > 0))
        return np.asarray(slopes * (features[candidate] - features.mean(axis=0)))


@cache
def read_weights(path: Path) -> dict[str, Floats]:
    return {
        task: np.array(rows, np.float32) for task, rows in orjson.loads(path.read_bytes()).items()
    }


@compiled
def _log_chances(features: Floats, weights: Floats) -> tuple[Floats, Floats]:
    hidden = np.dot(features, weights[:-1])
    flat = hidden.reshape(-1)
    for at in range(len(flat)):
        flat[at] = max(flat[at], np.float32(0))
    scores = np.dot(hidden, weights[-1])
    top, total = np.float32(-np.inf), np.float32(0)
    for score in scores:
        top = max(top, score)
    for score in scores:
        total += np.exp(score - top)
    for at in range(len(scores)):
        scores[at] -= top + np.log(total)
    return scores, hidden


@compiled
def _learn(features: Floats, hits: Any, weights: Floats, squares: Floats, rate: Any) -> None:
    """One step down the cross-entropy against an equal share for each hit."""
    scores, hidden = _log_chances(features, weights)
    hit_count = 0
    for hit in hits:
        hit_count += hit
    gradient = np.empty_like(weights)
    gradient[-1].fill(0)
    for candidate in range(len(scores)):
        error = np.float32(np.exp(scores[candidate]) - hits[candidate] / hit_count)
        for unit in range(hidden.shape[1]):
            gradient[-1, unit] += error * hidden[candidate, unit]
            hidden[candidate, unit] = error * weights[-1, unit] * (hidden[candidate, unit] > 0)
    np.dot(features.T, hidden, gradient[:-1])
    slopes, values, sums = gradient.reshape(-1), weights.reshape(-1), squares.reshape(-1)
    for at in range(len(slopes)):
        sums[at] += slopes[at] * slopes[at]
        values[at] -= rate * slopes[at] / np.sqrt(sums[at])
