"""Counting hits, in memory that grows with users and not with visits."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from revisit_tools.evaluate.answers import ANY_NUMBER
from revisit_tools.evaluate.arrays import Sums, run_starts, summed
from revisit_tools.evaluate.judge import Judge, Judged, Roster, first_hits
from revisit_tools.evaluate.precision import PathGroups
from revisit_tools.evaluate.sessions import Block
from revisit_tools.segment.columns import Bools, Floats, Ints, Records
from revisit_tools.stream.numbering import Numbering
from revisit_tools.stream.streams import Visits
from revisit_tools.stream.times import DAY

Grouping: TypeAlias = Literal["user", "week", "position"]
Measure: TypeAlias = Literal["success", "pooled", "mrr", "ndcg"]

FEW_USERS = 10  # with fewer than this, days are resampled instead
UNIT = 1 << 30  # what a gain of 1 counts as, so that all sums are whole numbers
WHOLE_LIST = 2**31 - 1  # as a k
# What is summed for each model and k. `dcg` is yet to be divided by the best that could be had.
SUMS = ("hit", "rr", "dcg", "empty", "offers", "padding", "unpadded hit")
GAIN_OF: dict[Measure, str] = {"success": "hit", "pooled": "hit", "mrr": "rr", "ndcg": "dcg"}

WEEK, A_MONDAY = 7 * DAY, 4 * DAY


class Tally:
    """The cases of one task during which the same models were being scored."""

    def __init__(self, task: str, labels: tuple[str, ...]) -> None:
        self.task, self.labels = task, labels
        self.visits = Sums()  # by group
        self.totals = Sums()  # by group, answers and choices: cases, then SUMS by label and k
        self.by_unit = Sums()  # by group, user, day and answers: cases, then the tested gains
        self.offered = Sums()  # by group, label and URL: how often, for each k
        self.crowded = np.zeros(0, np.int64)  # the groups that have too many users to need days


class Tallies:
    """All that the scores are worked out from."""

    def __init__(self, by: Grouping | None, ks: Sequence[int], measure: Measure) -> None:
        self.by, self.ks, self.measure = by, ks, measure
        self.cutoffs = list(ks) or [WHOLE_LIST]
        self.roster, self.users, self.urls = Roster(), Numbering(), Numbering()
        self.tallies: dict[tuple[str, tuple[str, ...]], Tally] = {}
        self.url_visits = Sums()
        self.path_groups = PathGroups()

    def count(self, stream: Visits, since: float | None = None) -> "Tallies":
        """Judge every case of the stream."""
        judge = Judge(stream, since)
        self.roster, self.users, self.urls = judge.roster, judge.users, judge.urls
        for block, by_task in judge:
            groups = _groups(block.visits, self.by)
            self.url_visits.count(block.visits["url"])
            for judged in by_task:
                for scored in np.unique(judged.scored[judged.scored > 0]).tolist():
                    labels = tuple(judged.offers)[:scored]
                    self._add(self._tally(judged.task, labels), block, judged, groups)
                if judged.task == "path":
                    self.path_groups.add(block, judged, groups, self.urls.names)
        return self

    def merge(self, other: "Tallies") -> None:
        """Add the cases of other users."""
        self.roster.merge(other.roster)
        users = np.array(self.users.ids_of(other.users.names), np.int64)
        urls = np.array(self.urls.ids_of(other.urls.names), np.int64)
        groups = users if self.by == "user" else None
        self.path_groups.merge(other.path_groups, groups)
        if other.roster.visits:
            _add_translated(self.url_visits, other.url_visits, [urls])
        for key, theirs in other.tallies.items():
            ours = self._tally(*key)
            _add_translated(ours.visits, theirs.visits, [groups])
            _add_translated(ours.totals, theirs.totals, [groups, None, None])
            _add_translated(ours.by_unit, theirs.by_unit, [groups, users, None, None])
            _add_translated(ours.offered, theirs.offered, [groups, None, urls])

    def _tally(self, task: str, labels: tuple[str, ...]) -> Tally:
        return self.tallies.setdefault((task, labels), Tally(task, labels))

    def _add(self, tally: Tally, block: Block, judged: Judged, groups: Ints) -> None:
        is_in = judged.scored == len(tally.labels)
        tally.visits.count(groups[is_in])
        is_case = is_in & (judged.answers.counts > 0)
        sums, ones = [], np.ones(is_case.sum(), np.int64)
        for number, label in enumerate(tally.labels):
            offers = judged.offers[label][is_case[judged.offers[label]["at"]]]
            sums += [_sums(offers[offers["place"] <= k], is_case) for k in self.cutoffs]
            keys = [groups[offers["at"]], np.full(len(offers), number), offers["url"].astype(int)]
            tally.offered.add(keys, (offers["place"][:, None] <= self.cutoffs).astype(np.int64))
        visits, groups = block.visits[is_case], groups[is_case]
        answers = np.minimum(judged.answers.counts[is_case], ANY_NUMBER)
        tally.totals.add(
            [groups, answers, judged.answers.choices[is_case]],
            np.column_stack([ones, *(each[name] for each in sums for name in SUMS)]),
        )
        days = (visits["ts"] // DAY).astype(np.int64) * ~np.isin(groups, tally.crowded)
        tally.by_unit.add(
            [groups, visits["user"], days, answers * (self.measure == "ndcg")],
            np.column_stack([ones, *(each[gain] for each in sums for gain in self.gains)]),
        )
        (unit_groups, _), _ = summed([groups, visits["user"]], ones)
        distinct, users = np.unique(unit_groups, return_counts=True)
        tally.crowded = np.union1d(tally.crowded, distinct[users >= FEW_USERS])

    @property
    def gains(self) -> list[str]:
        """What is kept for each user: hits, for `success`, and then what is tested."""
        return list(dict.fromkeys(["hit", GAIN_OF[self.measure]]))


def _sums(offers: Records, is_case: Bools) -> dict[str, Ints]:
    """Each of SUMS for each case."""
    size = len(is_case)

    def per_visit(rows: Ints, weights: Floats | None = None) -> Ints:
        return np.bincount(rows, weights, size)[is_case].astype(np.int64)

    ranks, counts = first_hits(offers, size)[is_case], per_visit(offers["at"])
    hits = offers[offers["is_hit"]]
    hits = hits[np.lexsort((hits["url"], hits["at"]))]
    hits = hits[run_starts(hits["at"], hits["url"])]  # a URL that is offered twice counts once
    return {
        "hit": (ranks > 0) * UNIT,
        "rr": (ranks > 0) * (UNIT // np.maximum(ranks, 1)),
        "dcg": per_visit(hits["at"], np.round(UNIT / np.log2(hits["place"] + 1))),
        "empty": (counts == 0).astype(np.int64),
        "offers": counts,
        "padding": per_visit(offers["at"][offers["is_padding"]]),
        "unpadded hit": (first_hits(offers, size, ~offers["is_padding"])[is_case] > 0) * UNIT,
    }


def _groups(visits: Records, by: Grouping | None) -> Ints:
    if by == "week":
        return np.asarray((visits["ts"] - A_MONDAY) // WEEK).astype(np.int64)
    if by == "position":
        return np.asarray(~visits["opens"]).astype(np.int64)
    return np.asarray(visits["user"] * (by == "user"))


def _add_translated(ours: Sums, theirs: Sums, ids: list[Ints | None]) -> None:
    keys, values = theirs.total()
    ours.add([key if to is None else to[key] for key, to in zip(keys, ids, strict=True)], values)
