"""Counts cut into time stages, and the weights file that says how."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
import orjson

from revisit_tools.models.nb.counts import DAY_BITS, DAY_MASK, PairCounts
from revisit_tools.segment.columns import Floats, Ints
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.files import read_blocks, whole_lines
from revisit_tools.stream.times import parse_date


class Stages:
    """Stages of the given lengths in days, newest first, counted back from day `end`."""

    def __init__(self, counts: PairCounts, end: int, lengths: list[int], smoothing: float) -> None:
        self.counts, self.smoothing = counts, smoothing
        self.edges = [end - sum(lengths[:stage]) for stage in range(len(lengths) + 1)]
        self.of_day: Ints = np.full(DAY_MASK + 1, -1)  # -1: in no stage
        for stage in range(len(lengths)):
            self.of_day[max(self.edges[stage + 1], 0) : max(self.edges[stage], 0)] = stage
        visits, size = counts.visits, counts.url_count
        urls, days = visits.keys >> DAY_BITS, visits.keys & DAY_MASK
        training = np.bincount(urls, visits.counts * (days < end), size)
        self._total = max(float(training.sum()), 1.0)
        self.shares: Floats = training.astype(np.float64) / self._total  # P(a)
        stage_of = self.of_day[days]
        cells = urls * len(lengths) + np.maximum(stage_of, 0)
        staged = np.bincount(cells, visits.counts * (stage_of >= 0), size * len(lengths))
        self.n: Floats = staged.reshape(size, len(lengths)).astype(np.float64)  # n_t(b), at [b, t]

    def alone(self, stage: int) -> "Stages":
        """Just one stage, with P(a) and μ_t as they are here."""
        single = copy(self)
        single.edges, single.of_day = self.edges[stage : stage + 2], (self.of_day == stage) - 1
        single.n, single.visits = self.n[:, [stage]], self.visits[[stage]]
        single.mu = self.mu[[stage]]
        return single

    @cached_property
    def visits(self) -> Floats:
        return np.asarray(self.n.sum(axis=0))

    @cached_property
    def mu(self) -> Floats:
        """μ_t grows with the stage's traffic; one μ for all would make weights measure traffic."""
        return self.smoothing * self.visits / self._total


@dataclass(frozen=True)
class Schedule:
    """A stage length in days, and weights with the times from which they apply, latest first."""

    interval: int
    periods: list[tuple[float, list[float]]]

    def weights_at(self, ts: float) -> list[float] | None:
        return next((weights for since, weights in self.periods if ts >= since), None)


def read_schedule(path: str) -> Schedule:
    """From the best record of a `timeweights` file, or its only one."""
    try:
        chunks = whole_lines(read_blocks(path, 1 << 20), path)
        records = [orjson.loads(line) for c in chunks for line in c.splitlines() if line.strip()]
        chosen = records if len(records) == 1 else [each for each in records if each["best"]]
        if len(records) > 1 and len(chosen) != 1:
            raise DataError(
                f"{path}: {len(chosen)} records are marked best; keep just the one to use"
            )
        return _schedule(chosen[0])
    except (ValueError, LookupError, TypeError, UsageError):
        raise DataError(
            f"{path} is not a file of stage weights; make one with: timeweights VISITS -o {path}"
        ) from None


def _schedule(record: dict[str, Any]) -> Schedule:
    periods = [(parse_date(record["until"]), record["weights"])]
    if record.get("trial_weights"):
        periods.append((parse_date(record["trial_until"]), record["trial_weights"]))
    sound = all(sum(w) > 0 and min(w) >= 0 and isfinite(sum(w)) for _, w in periods)
    interval = DAY_MASK if record["interval"] is None else record["interval"]  # None: no stages
    if not sound or type(interval) is not int or interval < 1:
        raise ValueError(record)
    return Schedule(interval, periods)
