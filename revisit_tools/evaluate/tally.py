"""Counting hits, in memory that grows with users and not with visits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from revisit_tools.evaluate.cases import Grouping, Judge, first_hit, lists_of
from revisit_tools.evaluate.precision import PathGroups
from revisit_tools.evaluate.roster import Roster
from revisit_tools.stream.record import Stream
from revisit_tools.stream.times import DAY
from revisit_tools.tasks import TASKS

# With fewer users than this, days are resampled instead.
FEW_USERS = 10
LANE_BITS = 32


class Tally:
    """The cases of one task in one cohort.

    A user's counts are the lanes of one integer: the cases, then the hits of each model at each
    k. That takes 40 bytes where a list would take 100, and one addition per case.
    """

    def __init__(self, labels: tuple[str, ...], cutoffs: Sequence[float]) -> None:
        self.labels, self.cutoffs = labels, cutoffs
        self.by_user: dict[str, int] = {}
        self.by_user_day: dict[tuple[str, int], int] = {}  # complete only while users are few
        self.places: list[defaultdict[int, int]] = [defaultdict(int) for _ in labels]
        self.choices: defaultdict[int | None, int] = defaultdict(int)
        self._credits: list[dict[int, int]] = [{} for _ in labels]

    def lane(self, label: str, cutoff: int) -> int:
        return 1 + self.labels.index(label) * len(self.cutoffs) + cutoff

    def add(self, user: str, ts: float, places: list[int], choices: int | None) -> None:
        lanes = 1
        for model, place in enumerate(places):
            self.places[model][place] += 1
            if place > 0:
                lanes += self._credits[model].get(place) or self._credit(model, place)
        self.choices[choices and min(choices, 1000)] += 1
        self.by_user[user] = self.by_user.get(user, 0) + lanes
        if len(self.by_user) < FEW_USERS:
            day = user, int(ts // DAY)
            self.by_user_day[day] = self.by_user_day.get(day, 0) + lanes

    def _credit(self, model: int, place: int) -> int:
        reached = [i for i, k in enumerate(self.cutoffs) if place <= k]
        credit = sum(1 << LANE_BITS * self.lane(self.labels[model], i) for i in reached)
        self._credits[model][place] = credit
        return credit


class Ledger:
    """All that the scores are worked out from."""

    def __init__(self, roster: Roster, by: Grouping | None, ks: Sequence[int]) -> None:
        self.roster, self.by, self.ks = roster, by, ks
        self.tallies: defaultdict[tuple[str, Any], list[Tally]] = defaultdict(list)  # task, group
        self.visits: Counter[tuple[str, Any, str]] = Counter()  # task, group, label
        self.path_groups = PathGroups()

    def merge(self, other: "Ledger") -> None:
        """Add the cases of other users."""
        self.roster.merge(other.roster)
        self.visits.update(other.visits)
        self.path_groups.extend(other.path_groups.rows())
        for key, tallies in other.tallies.items():
            self.tallies[key] += tallies

    def cases(self, task: str, label: str) -> int:
        tallies = (
            each for (name, _), group in self.tallies.items() if name == task for each in group
        )
        return sum(sum(each.choices.values()) for each in tallies if label in each.labels)


def tally(
    stream: Stream, *, k: Sequence[int] = (), by: Grouping | None = None, since: float | None = None
) -> Ledger:
    """Judge every case of the stream."""
    judge = Judge(by, since)
    ledger = Ledger(judge.roster, by, k)
    tallies: dict[str, dict[int, Tally]] = {task: {} for task in TASKS}
    for session in judge.sessions(stream):
        user, _, past, times, urls, trails, starts, offers, tags = session
        for task in judge.roster.labels:
            by_cohort = tallies[task]
            for place, is_hit, choices in TASKS[task].cases(urls, trails, starts, past):
                counts = by_cohort.get(tags[place])
                if counts is None:
                    group, labels = judge.cohorts[tags[place]]
                    if task not in labels:
                        continue
                    counts = by_cohort[tags[place]] = Tally(labels[task], k or [float("inf")])
                    ledger.tallies[task, group].append(counts)
                lists = lists_of(offers[place], task)
                places = [first_hit(lists.get(label), is_hit) for label in counts.labels]
                counts.add(user, times[place], places, choices)
        if "path" in judge.roster.labels:
            ledger.path_groups.add(session, judge.cohorts)
    for (group, labels), visits in zip(judge.cohorts, judge.visits, strict=True):
        for task, models in labels.items():
            ledger.visits.update({(task, group, label): visits for label in models})
    return ledger
