from collections.abc import Collection
from dataclasses import dataclass

from revisit_tools.models.decaying import Decaying, StartUpdate
from revisit_tools.models.model import Scores
from revisit_tools.tasks.context import Context


@dataclass(eq=False)
class StartFrequency(Decaying):
    """How often a URL started trails, decayed per session.

    ST-Fr (SmartFavourites, 3.3.1): S = α·S + f(r), where r is how many of the session's trails
    the URL started, and f(r) = 2r / (r + 1), or r if `raw`.
    """

    task = "start"
    reason = "you often start here"

    alpha: float = 0.75
    update: StartUpdate = "visit"
    raw: bool = False

    def observe(self, context: Context) -> None:
        if context.visit["start"]:
            times = context.notes.setdefault(self, {})
            r = times[context.url] = times.get(context.url, 0) + 1
            self.count(context, None, context.url, self._f(r) - self._f(r - 1))

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self.row(None, k, barred)

    def _f(self, r: int) -> float:
        return r if self.raw else 2 * r / (r + 1)
