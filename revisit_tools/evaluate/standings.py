"""The measures of the models of one task and group, at one k, out of the tallies."""

from collections.abc import Iterator

import numpy as np

from revisit_tools.evaluate.answers import ANY_NUMBER
from revisit_tools.evaluate.arrays import Sums, look_up
from revisit_tools.evaluate.rates import Rates
from revisit_tools.evaluate.tally import GAIN_OF, SUMS, UNIT, Measure, Tallies, Tally
from revisit_tools.segment.columns import Floats, Ints
from revisit_tools.stream.record import Record

# The DCG of a list that begins with so many hits.
_BEST_DCG = np.append(1, np.cumsum(1 / np.log2(np.arange(ANY_NUMBER) + 2)))


class Standings:
    def __init__(self, tallies: Tallies, task: str, group: int = 0, cutoff: int = 0) -> None:
        self._all, self._group, self._cutoff = tallies, group, cutoff
        self._k = tallies.ks[cutoff] if tallies.ks else tallies.roster.longest(task)
        self._tallies = [each for each in tallies.tallies.values() if each.task == task]

    def has_cases(self, *labels: str) -> bool:
        return any(len(self._own(tally.totals)[1]) for tally in self._with(*labels))

    def cases(self, label: str) -> int:
        return sum(int(self._own(tally.totals)[1][:, 0].sum()) for tally in self._with(label))

    def measures(self, label: str) -> Record:
        cases, visits, trivial = self.cases(label), 0, 0
        sums = dict.fromkeys(SUMS, 0.0)
        for tally in self._with(label):
            (answers, choices), values = self._own(tally.totals)
            trivial += int(values[choices <= min(self._k, ANY_NUMBER - 1), 0].sum())
            visits += int(self._own(tally.visits)[1].sum())
            for name in SUMS:
                sums[name] += float(self._column(tally, label, name, SUMS, values, answers).sum())
        tested = self.rates(label, self._all.measure)
        low, high = tested.interval() or (None, None)
        return {
            "k": self._k,
            "cases": cases,
            "users": tested.users,
            "success": self.rates(label, "success").rate,
            "measure": self._all.measure,
            "low": low,
            "high": high,
            "resampled": tested.resampled,
            "pooled": sums["hit"] / UNIT / cases,
            "mrr": sums["rr"] / UNIT / cases,
            "ndcg": sums["dcg"] / UNIT / cases,
            **self._spread(label),
            "case_share": cases / visits,
            "empty": sums["empty"] / cases,
            "padded": sums["padding"] / (sums["offers"] or 1),
            "unpadded": sums["unpadded hit"] / UNIT / cases,
            "trivial": trivial / cases,
        }

    def rates(self, label: str, measure: Measure = "success", less: str | None = None) -> Rates:
        parts = []
        for tally in self._with(label, less or label):
            (users, days, answers), values = self._own(tally.by_unit)
            where = GAIN_OF[measure], tuple(self._all.gains), values, answers
            gains = self._column(tally, label, *where)
            gains -= self._column(tally, less, *where) if less else 0
            parts.append((users, days, values[:, 0], gains / UNIT))
        users, days, cases, gains = map(np.concatenate, zip(*parts, strict=True))
        return Rates(users, days, cases, gains, pooled=measure != "success")

    def _spread(self, label: str) -> Record:
        """How much of the catalogue is offered, and how much visited the offers are."""
        urls, counts = [], []
        for tally in self._with(label):
            (labels, offered), times = self._own(tally.offered)
            is_own = (labels == tally.labels.index(label)) & (times[:, self._cutoff] > 0)
            urls.append(offered[is_own])
            counts.append(times[is_own, self._cutoff])
        (visited,), visits = self._all.url_visits.total()
        offered, times = np.concatenate(urls), np.concatenate(counts)
        at, is_visited = look_up(visited, offered)
        return {
            "coverage": len(np.unique(offered[is_visited])) / len(visited),
            "popularity": float(visits[at] * is_visited @ times) / max(int(times.sum()), 1),
        }

    def _with(self, *labels: str) -> Iterator[Tally]:
        return (tally for tally in self._tallies if set(labels) <= set(tally.labels))

    def _own(self, sums: Sums) -> tuple[list[Ints], Ints]:
        """The rows of this group, less that key."""
        (groups, *keys), values = sums.total()
        rows = slice(*np.searchsorted(groups, [self._group, self._group + 1]))
        return [key[rows] for key in keys], values[rows]

    def _column(
        self,
        tally: Tally,
        label: str,
        name: str,
        names: tuple[str, ...],
        values: Ints,
        answers: Ints,
    ) -> Floats:
        model = tally.labels.index(label) * len(self._all.cutoffs) + self._cutoff
        column = values[:, 1 + model * len(names) + names.index(name)].astype(np.float64)
        return column / _BEST_DCG[np.minimum(answers, self._k)] if name == "dcg" else column
