from collections.abc import Collection, Hashable
from dataclasses import dataclass
from math import inf

from revisit_tools.models.decaying import PagePredictor
from revisit_tools.models.model import Scores
from revisit_tools.models.ranking import Leaderboard
from revisit_tools.tasks.context import Context


@dataclass(eq=False)
class PageSequence(PagePredictor):
    """Where the commonest runs of visits from this page ended.

    PP-Seq (SmartFavourites, 3.3.2): counts each run of `length` consecutive visits of a trail,
    decayed by α. The last URL of the runs that begin here is ranked by its best run.
    """

    reason = "ends a path that begins here"

    alpha: float = 0.25
    length: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self._runs: dict[Hashable, float] = {}

    def observe(self, context: Context) -> None:
        if len(context.trail) >= self.length:
            self.count(context, tuple(context.trail[-self.length :]), context.url, 1)

    def add(self, key: Hashable, url: str, amount: float) -> None:
        assert isinstance(key, tuple)
        score = self._runs[key] = self.plus(self._runs.get(key), amount)
        row = self.rows.get(key[0]) or self.rows.setdefault(key[0], Leaderboard())
        if score > row.scores.get(url, -inf):
            row.set(url, score)

    def forget(self) -> None:
        super().forget()
        self._runs.clear()

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self.row(context.url, k, barred)
