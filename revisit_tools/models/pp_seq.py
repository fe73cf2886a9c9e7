from dataclasses import dataclass
from functools import reduce

from revisit_tools.models.decaying import PagePredictor
from revisit_tools.models.engine.counting import Count, Rule
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.models.engine.tables import mixed


@dataclass(eq=False)
class PageSequence(PagePredictor):
    """Where the commonest runs of visits from this page ended.

    PP-Seq (SmartFavourites, 3.3.2): counts each run of `length` consecutive visits of a trail,
    decayed by α. The last URL of the runs that begin here is ranked by its best run.
    """

    reason = "ends a path that begins here"

    alpha: float = 0.25
    length: int = 3

    def rule(self, feed: Feed) -> Rule:
        last = feed.visits["url"]
        *middle, first = self.sessions.earlier(feed, feed.visits["trail"], self.length - 1)
        run = reduce(mixed, middle, first)
        return Rule([Count(first, last, part=run)], ranks_by=last)
