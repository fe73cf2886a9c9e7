"""Scores by URL for a `Model`, with the best few found without ever sorting all of them."""

from math import inf

from revisit_tools.models.engine.loop import LARGEST_TIE, TIE
from revisit_tools.models.model import Scores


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
