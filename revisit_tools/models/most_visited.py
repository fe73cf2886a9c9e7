from collections.abc import Collection
from math import log

from revisit_tools.models.context import Context
from revisit_tools.models.leaderboard import Leaderboard
from revisit_tools.models.model import Model, Scores
from revisit_tools.stream.times import DAY

_OLDEST = 90
_ON_PURPOSE = ("typed", "bookmark", None)


class MostVisited(Model):
    """Our reading of the formula behind Chromium's new-tab tiles.

    Every visit counts for the URL that started its trail, if that was typed or bookmarked or has
    no transition. A search makes no tile. With c such visits on a day that is a ≤ 90 days old,
    ranks by Σ (1 + 2 / (1 + a/7)) · (1 + ln c).
    """

    reason = "among your most visited"

    def __init__(self) -> None:
        self._days: dict[int, dict[str, int]] = {}
        self._today = 0
        self._ranking = Leaderboard()

    def begin_trail(self, context: Context) -> None:
        self._turn_to(int(context.ts // DAY))

    def observe(self, context: Context) -> None:
        self._turn_to(int(context.ts // DAY))
        tiled = context.notes.setdefault(self, set())
        if context.visit["start"] and context.visit.get("transition") in _ON_PURPOSE:
            tiled.add(context.visit["trail"])
        if context.visit["trail"] not in tiled:
            return
        counts, url = self._days.setdefault(self._today, {}), context.trail[0]
        count = counts[url] = counts.get(url, 0) + 1
        self._ranking.add(url, _weight(0) * (log(count / (count - 1)) if count > 1 else 1))

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self._ranking.best(k + len(barred))

    def _turn_to(self, today: int) -> None:
        if today == self._today:
            return
        self._today, self._ranking = today, Leaderboard()
        self._days = {day: counts for day, counts in self._days.items() if today - day <= _OLDEST}
        scores = self._ranking.scores
        for day, counts in self._days.items():
            weight = _weight(today - day)
            for url, count in counts.items():
                scores[url] = scores.get(url, 0) + weight * (1 + log(count))


def _weight(age: int) -> float:
    return 1 + 2 / (1 + age / 7)
