"""ST-Co and PP-Co, which are one rule over two kinds of sequence."""

from collections.abc import Collection
from dataclasses import dataclass

from revisit_tools.models.decaying import Decaying, PagePredictor, StartUpdate
from revisit_tools.models.model import Scores
from revisit_tools.tasks.context import Context


@dataclass(eq=False)
class _Cooccurrence(Decaying):
    window: int = 3
    symmetric: bool = False

    def count_pairs(self, context: Context, sequence: list[str]) -> None:
        b = sequence[-1]
        weight = self.window
        for a in sequence[-2 : -2 - self.window : -1]:
            self.count(context, a, b, weight)
            if self.symmetric:
                self.count(context, b, a, weight)
            weight -= 1


@dataclass(eq=False)
class StartCooccurrence(_Cooccurrence):
    """Which starts came soon after the latest one in a session.

    ST-Co (SmartFavourites, 3.3.1): a start b that comes d ≤ M starts after a adds M + 1 − d to
    C(a, b), and C decays by α per session. Ranks by C(latest start, ·), plus C(·, latest start)
    if `symmetric`. M is `window`.
    """

    task = "start"
    reason = "often follows your last activity"

    alpha: float = 0.9
    update: StartUpdate = "visit"

    def observe(self, context: Context) -> None:
        if context.visit["start"]:
            self.count_pairs(context, context.session_starts)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self.row(next(reversed(context.starts), None), k, barred)


@dataclass(eq=False)
class PageCooccurrence(_Cooccurrence, PagePredictor):
    """Which pages came soon after this one in a trail.

    PP-Co (SmartFavourites, 3.3.2): the rule of ST-Co over the visits of one trail, decayed per
    trail. Ranks by C(this URL, ·).
    """

    reason = "often comes soon after this page"

    alpha: float = 0.25
    window: int = 4

    def observe(self, context: Context) -> None:
        self.count_pairs(context, context.trail)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self.row(context.url, k, barred)
