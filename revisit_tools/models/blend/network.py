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

    def best(self, features: Floats, k: int) -> tuple[list[int], list[float]]:
        """The best `k` candidates and their ties, with the logarithm of each one's chance."""
        places, scores = _best(np.dot(features, self.weights[:-1]), self.weights, k)
        return places.tolist(), scores.tolist()

    def learn(self, features: Floats, hits: NDArray[np.bool_]) -> None:
        """One step down the cross-entropy against an equal share for each hit."""
        if self._squares is None:  # until now, the weights were shared with other instances
            self.weights = self.weights.copy()
            self._squares = np.full_like(self.weights, self._caution)
        hidden, gradient = np.dot(features, self.weights[:-1]), np.empty_like(self.weights)
        _propagate_back(hidden, self.weights, hits, gradient)
        np.dot(features.T, hidden, gradient[:-1])
        _descend(self.weights, gradient, self._squares, self._rate)

    def contributions(self, features: Floats, candidate: int) -> Floats:
        """What a candidate gains by each feature that it has more of than the others; else 0."""
        inner, outer = self.weights[:-1], self.weights[-1]
        slopes = inner @ (outer * (features[candidate] @ inner > 0))
        usual = features.sum(axis=0) / (len(features) + 1)  # a lone candidate stands out too
        return np.asarray(slopes * np.maximum(features[candidate] - np.maximum(usual, 0), 0))


@cache
def read_weights(path: Path) -> dict[str, Floats]:
    return {
        task: np.array(rows, np.float32) for task, rows in orjson.loads(path.read_bytes()).items()
    }


@compiled
def _log_chances(hidden: Floats, weights: Floats) -> Floats:
    """Also applies the activation to `hidden`."""
    flat = hidden.reshape(-1)
    for at in range(len(flat)):
        flat[at] = max(flat[at], np.float32(0))
    scores: Floats = np.dot(hidden, weights[-1])
    top, total = np.float32(-np.inf), np.float32(0)
    for score in scores:
        top = max(top, score)
    for score in scores:
        total += np.exp(score - top)
    for at in range(len(scores)):
        scores[at] -= top + np.log(total)
    return scores


@compiled
def _best(hidden: Floats, weights: Floats, k: int) -> tuple[NDArray[np.int64], Floats]:
    scores = _log_chances(hidden, weights)
    places, best, found = np.empty(len(scores), np.int64), np.empty_like(scores), 0
    for place in range(len(scores)):
        better = 0
        for other in range(len(scores)):
            better += scores[other] > scores[place]
        if better < k:
            places[found], best[found] = place, scores[place]
            found += 1
    return places[:found], best[:found]


@compiled
def _propagate_back(hidden: Floats, weights: Floats, hits: Any, gradient: Floats) -> None:
    """Leaves the output layer's gradient in its row, and the hidden layer's errors in `hidden`."""
    scores, outer, slopes = _log_chances(hidden, weights), weights[-1], gradient[-1]
    hit_count = 0
    for hit in hits:
        hit_count += hit
    slopes.fill(0)
    for candidate in range(len(scores)):
        error = np.float32(np.exp(scores[candidate]) - hits[candidate] / hit_count)
        units = hidden[candidate]
        for unit in range(len(units)):
            slopes[unit] += error * units[unit]
            units[unit] = error * outer[unit] if units[unit] > 0 else np.float32(0)


@compiled
def _descend(weights: Floats, gradient: Floats, squares: Floats, rate: float) -> None:
    slopes, values, sums = gradient.reshape(-1), weights.reshape(-1), squares.reshape(-1)
    for at in range(len(slopes)):
        sums[at] += slopes[at] * slopes[at]
        values[at] -= np.float32(rate) * slopes[at] / np.sqrt(sums[at])
