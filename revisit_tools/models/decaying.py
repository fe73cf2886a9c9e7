"""What the SmartFavourites predictors share: counts that decay, and may be held back."""

import sys
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from math import exp, log, log1p
from typing import Literal, TypeAlias

from revisit_tools.models.model import Model, Scores
from revisit_tools.models.ranking import Leaderboard
from revisit_tools.tasks.context import Context

StartUpdate: TypeAlias = Literal["visit", "session"]
PageUpdate: TypeAlias = Literal["visit", "trail", "session"]
Period: TypeAlias = Literal["trail", "session"]


@dataclass(eq=False)
class Decaying(Model):
    """Rows of counts, all multiplied by `alpha` once per period.

    Shrinking every old count would take time and end in underflow. New counts are made larger
    instead, and all are kept as logarithms, so that none overflows or vanishes.
    """

    logarithmic = True

    alpha: float
    update: PageUpdate = "visit"

    def __post_init__(self) -> None:
        self.rows: dict[Hashable, Leaderboard] = {}
        self._boost = 0.0  # ln of what a count of 1 is worth now
        self._held: dict[str, list[tuple[Hashable, str, float]]] = {}

    def period(self) -> Period:
        return "session"

    def begin_trail(self, context: Context) -> None:
        new_session = not context.session
        if self._held and (new_session or self.update == "trail"):
            for count in self._held.pop(context.user, ()):
                self.add(*count)
        if new_session or self.period() == "trail":
            if self.alpha:
                self._boost -= log(self.alpha)
            else:
                self.forget()

    def count(self, context: Context, key: Hashable, url: str, amount: float) -> None:
        if self.update == "visit":
            self.add(key, url, amount)
        else:
            self._held.setdefault(context.user, []).append((key, url, amount))

    def add(self, key: Hashable, url: str, amount: float) -> None:
        row = self.rows.get(key) or self.rows.setdefault(key, Leaderboard())
        row.set(url, self.plus(row.scores.get(url), amount))

    def plus(self, score: float | None, amount: float) -> float:
        """A stored score, with `amount` added at today's worth."""
        added = self._boost + log(amount)
        return added if score is None else added + log1p(exp(score - added))

    def forget(self) -> None:
        self.rows.clear()

    def row(self, key: Hashable, k: int, barred: Collection[str]) -> Scores:
        row = self.rows.get(key)
        return row.best(k + len(barred)) if row else {}

    def shown(self, score: float) -> float:
        return max(exp(score - self._boost), sys.float_info.min)


@dataclass(eq=False)
class PagePredictor(Decaying):
    """The page predictors can decay per trail too."""

    task = "page"

    decay_per: Period = "trail"

    def period(self) -> Period:
        return self.decay_per
