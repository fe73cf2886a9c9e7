"""What the SmartFavourites predictors share: counts that decay, and may be held back."""

from dataclasses import dataclass
from math import log
from typing import Any, Literal, TypeAlias

import numpy as np

from revisit_tools.models.engine.counting import ADDITION, Counting, Decay
from revisit_tools.models.engine.sequences import SessionNotes
from revisit_tools.segment.columns import Bools, Records

StartUpdate: TypeAlias = Literal["visit", "session"]
PageUpdate: TypeAlias = Literal["visit", "trail", "session"]
Period: TypeAlias = Literal["trail", "session"]

_OBLIVION = 100.0  # stands for −ln 0: a count that has lost this much adds nothing to a new one


@dataclass(eq=False)
class Decaying(Counting):
    """Rows of counts, all multiplied by `alpha` once per period.

    They are kept as logarithms, so that none overflows or vanishes.
    """

    logarithmic = True

    alpha: float
    update: PageUpdate = "visit"

    def __post_init__(self) -> None:
        self.sessions = SessionNotes()
        self._held: dict[int, list[tuple[Any, ...]]] = {}

    def period(self) -> Period:
        return "session"

    def decay(self, visits: Records) -> Decay:
        where = _begins(visits, self.period())
        if self.alpha:
            return Decay(where, step=-log(self.alpha))
        return Decay(where, step=_OBLIVION, horizon=_OBLIVION / 2)

    def scheduled(self, additions: Records, visits: Records) -> Records:
        """Held-back counts are added just before their user's next trail or session."""
        if self.update == "visit":
            return additions
        users, due = visits["user"].tolist(), list[tuple[Any, ...]]()
        releases = 2 * np.flatnonzero(_begins(visits, self.update) & self.is_learnt(visits))
        for when, *addition in sorted([*additions.tolist(), *zip(releases.tolist(), strict=True)]):
            if addition:
                self._held.setdefault(users[when // 2], []).append(tuple(addition))
            else:
                due += [(when, *held) for held in self._held.pop(users[when // 2], ())]
        return np.array(due, ADDITION)


@dataclass(eq=False)
class PagePredictor(Decaying):
    """The page predictors can decay per trail too."""

    task = "page"

    decay_per: Period = "trail"

    def period(self) -> Period:
        return self.decay_per


def _begins(visits: Records, period: Period) -> Bools:
    return np.asarray(visits["opens"] | (visits["start"] & (period == "trail")))
