from collections.abc import Collection
from math import exp, log

from revisit_tools.models.context import Context
from revisit_tools.models.leaderboard import Leaderboard
from revisit_tools.models.model import Model, Scores
from revisit_tools.stream.times import DAY

_DECAY = log(2) / 30
_SAMPLED = 10


class Frecency(Model):
    """Our reading of the formula by which Firefox ranks, from version 147.

    From a URL's n ≤ 10 latest visits out of N, reloads aside, with L = ln 2 / 30, d a visit's day
    and d* the latest: S = N/n · Σ w·exp(−L·(d* − d)). w is 100 for a typed or bookmarked visit,
    or a trail start of unknown kind, and 50 for any other, searches too. It ranks by
    d* + ln S / L.
    """

    reason = "visited often and lately"

    def __init__(self) -> None:
        self._visits: dict[str, tuple[int, list[tuple[int, int]]]] = {}
        self._starts: set[str] = set()
        self._ranking = Leaderboard()

    def observe(self, context: Context) -> None:
        url, start, transition = (
            context.url,
            context.visit["start"],
            context.visit.get("transition"),
        )
        total, sample = self._visits.get(url, (0, []))
        if transition != "reload":
            deliberate = transition in ("typed", "bookmark") if transition else start
            visit = int(context.ts // DAY), 100 if deliberate else 50
            total, sample = self._visits[url] = total + 1, [*sample[1 - _SAMPLED :], visit]
        if start:
            self._starts.add(url)
        if sample and (self.task != "start" or url in self._starts):
            latest = sample[-1][0]
            points = sum([weight * exp(_DECAY * (day - latest)) for day, weight in sample])
            self._ranking.set(url, latest + log(total / len(sample) * points) / _DECAY)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self._ranking.best(k + len(barred))
