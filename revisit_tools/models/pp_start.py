from collections.abc import Collection
from dataclasses import dataclass

from revisit_tools.models.decaying import PagePredictor
from revisit_tools.models.model import Scores
from revisit_tools.tasks.context import Context


@dataclass(eq=False)
class PagesOfStart(PagePredictor):
    """Which pages the trails with this trail's start held.

    The link bar (SmartFavourites, 3.2): how many such trails held each URL, decayed by α.
    """

    reason = "usually part of this activity"

    alpha: float = 0.95

    def observe(self, context: Context) -> None:
        counted = context.notes.setdefault(self, set())
        if (member := (context.visit["trail"], context.url)) not in counted:
            counted.add(member)
            self.count(context, context.trail[0], context.url, 1)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self.row(context.trail[0], k, barred)
