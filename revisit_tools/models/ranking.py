"""From scores to the best few, without ever sorting all of them."""

from collections.abc import Callable, Collection
from math import inf

from revisit_tools.models.model import Scores

TIE = 1e-9
_ROUNDING = 1e-15  # of a logarithm that has grown large
# Of a larger tie for the last place, only those counted latest go to the tie-break. Without a
# limit, a page with a million one-time followers would cost a million steps per offer.
LARGEST_TIE = 64


class Leaderboard:
    """Scores by URL, with the few best kept apart. Updates take constant time."""

    __slots__ = ("_floor", "_leaders", "_room", "scores")

    def __init__(self) -> None:
        self.scores: dict[str, float] = {}
        self._leaders = self.scores  # until there are enough to be worth a second dict
        self._floor = -inf
        self._room = 8

    def set(self, url: str, score: float) -> None:
        self._leaders.pop(url, None)
        self.scores[url] = score
        if score >= self._floor:
            self._leaders[url] = score

    def add(self, url: str, amount: float = 1) -> None:
        self.set(url, self.scores.get(url, 0) + amount)

    def best(self, count: int) -> Scores:
        """At least the best `count` URLs and those that tie with them, in no order."""
        size = len(self._leaders)
        if size > self._room and size > count:
            self._cut(self._leaders, count)
        elif size < count and size < len(self.scores):
            self._cut(self.scores, min(2 * count, len(self.scores)))
        return self._leaders

    def _cut(self, scores: dict[str, float], count: int) -> None:
        ranked = sorted(scores, key=scores.__getitem__)
        last = scores[ranked[-count]]
        floor = self._floor = last - 2 * (TIE + abs(last) * TIE)
        kept = ranked[-count - LARGEST_TIE :]
        self._leaders = {url: scores[url] for url in kept if scores[url] >= floor}
        self._room = len(self._leaders) + 4


def choose(
    scores: Scores,
    k: int,
    barred: Collection[str],
    logarithmic: bool,
    recency: Callable[[str], int],
) -> list[str]:
    """The best `k` URLs that are not barred. Ties go to the one seen most recently."""
    levels: dict[str, float] = {}
    level, tied = inf, False
    for url in sorted(scores, key=scores.__getitem__, reverse=True):
        if url in barred:
            continue
        score = scores[url]
        if score >= level:
            tied = True
        elif len(levels) >= k:
            break
        elif logarithmic:
            level = score - TIE - abs(score) * _ROUNDING
        else:
            level = score - abs(score) * TIE
        levels[url] = level
    if tied:
        return sorted(levels, key=lambda url: (-levels[url], -recency(url)))[:k]
    return list(levels)
