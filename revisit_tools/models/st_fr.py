from dataclasses import dataclass

import numpy as np

from revisit_tools.models.decaying import Decaying, StartUpdate
from revisit_tools.models.engine.counting import ONE_ROW, Count, Rule
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.segment.columns import NONE, Floats, Ints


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

    def rule(self, feed: Feed) -> Rule:
        start = np.where(feed.visits["start"], feed.visits["url"], NONE)
        r = self.sessions.times(feed, start)
        return Rule([Count(ONE_ROW, start, self._f(r) - self._f(r - 1))], ranks_by=ONE_ROW)

    def _f(self, r: Ints) -> Floats:
        return r.astype(np.float64) if self.raw else 2 * r / (r + 1)
