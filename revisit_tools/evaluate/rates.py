"""Hit rates by user and by day, out of tallies, with their intervals and tests."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from revisit_tools.evaluate import significance
from revisit_tools.evaluate.significance import Floats
from revisit_tools.evaluate.tally import FEW_USERS, LANE_BITS, Tally

Unit = TypeVar("Unit", bound=Hashable)

_LANE = (1 << LANE_BITS) - 1


class Rates:
    """A model's hits at one k, or its hits less another model's on the cases that both had."""

    def __init__(
        self, tallies: Iterable[Tally], cutoff: int, label: str, less: str | None = None
    ) -> None:
        shared = [tally for tally in tallies if {label, less or label} <= set(tally.labels)]
        lanes = [(t.lane(label, cutoff), t.lane(less, cutoff) if less else None) for t in shared]
        users, self.cases, self.hits = _sum([t.by_user for t in shared], lanes)
        self.resampled = "users"
        if 0 < len(users) < FEW_USERS:
            cells, cases, hits = _sum([t.by_user_day for t in shared], lanes)
            days = {day: row for row, day in enumerate(sorted({day for _, day in cells}))}
            if len(days) > len(users):
                self.resampled = "days"
                columns = {user: column for column, user in enumerate(sorted(users))}
                at = [days[day] for _, day in cells], [columns[user] for user, _ in cells]
                self._day_cases, self._day_hits = np.zeros((2, len(days), len(users)))
                self._day_cases[at], self._day_hits[at] = cases, hits

    @property
    def mean(self) -> float:
        """Of the users' rates."""
        return float(np.sort(self.hits / self.cases).mean())

    def interval(self) -> tuple[float, float] | None:
        if self.resampled == "days":
            return significance.interval_over_days(self._day_hits, self._day_cases)
        return significance.interval_of_mean(self.hits / self.cases)

    def p_value(self, comparisons: int) -> float:
        """That the mean, being one of differences, is 0."""
        if self.resampled == "days":
            by_day = (self._day_hits / self._day_cases.sum(axis=0)).sum(axis=1)
            return significance.paired_p(by_day, comparisons)
        return significance.paired_p(self.hits / self.cases, comparisons)


def _sum(
    tables: Sequence[Mapping[Unit, int]], lanes: Sequence[tuple[int, int | None]]
) -> tuple[list[Unit], Floats, Floats]:
    """The units of all the tables, with the cases and hits of each."""
    units = {unit: 0 for table in tables for unit in table}
    for row, unit in enumerate(units):
        units[unit] = row
    cases, hits = np.zeros((2, len(units)))
    for table, (plus, minus) in zip(tables, lanes, strict=True):
        rows = np.fromiter(map(units.__getitem__, table), np.intp)
        cases[rows] += _lane(table, 0)
        hits[rows] += _lane(table, plus) - (_lane(table, minus) if minus else 0)
    return list(units), cases, hits


def _lane(table: Mapping[Unit, int], lane: int) -> Floats:
    shift = lane * LANE_BITS
    return np.fromiter((lanes >> shift & _LANE for lanes in table.values()), np.float64)
