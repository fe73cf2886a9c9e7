"""ST-Co and PP-Co, which are one rule over two kinds of sequence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from revisit_tools.models.decaying import Decaying, PagePredictor, StartUpdate
from revisit_tools.models.engine.counting import Count, Rule
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.segment.columns import NONE, Ints


@dataclass(eq=False)
class _Cooccurrence(Decaying):
    window: int = 3
    symmetric: bool = False

    def pairs(self, feed: Feed, sequences: Ints) -> Iterator[Count]:
        b = feed.visits["url"]
        for d, a in enumerate(self.sessions.earlier(feed, sequences, self.window), 1):
            yield Count(a, b, self.window + 1 - d)
            if self.symmetric:
                yield Count(b, a, self.window + 1 - d)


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

    def __post_init__(self) -> None:
        super().__post_init__()
        self._latest_starts: dict[int, int] = {}

    def rule(self, feed: Feed) -> Rule:
        counts = self.pairs(feed, sequences=feed.visits["start"])
        return Rule(list(counts), ranks_by=np.fromiter(self._previous_starts(feed), np.int64))

    def _previous_starts(self, feed: Feed) -> Iterator[int]:
        """Even from an earlier session."""
        for user, url, start in feed.visits[["user", "url", "start"]].tolist():
            yield self._latest_starts.get(user, NONE)
            if start:
                self._latest_starts[user] = url


@dataclass(eq=False)
class PageCooccurrence(_Cooccurrence, PagePredictor):
    """Which pages came soon after this one in a trail.

    PP-Co (SmartFavourites, 3.3.2): the rule of ST-Co over the visits of one trail, decayed per
    trail. Ranks by C(this URL, ·).
    """

    reason = "often comes soon after this page"

    alpha: float = 0.25
    window: int = 4

    def rule(self, feed: Feed) -> Rule:
        counts = self.pairs(feed, sequences=feed.visits["trail"])
        return Rule(list(counts), ranks_by=feed.visits["url"])
