from dataclasses import dataclass

from revisit_tools.models.decaying import PagePredictor
from revisit_tools.models.engine.counting import Count, Rule
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.models.engine.sequences import SessionNotes
from revisit_tools.models.engine.tables import mixed


@dataclass(eq=False)
class PagesOfStart(PagePredictor):
    """Which pages the trails with this trail's start held.

    The link bar (SmartFavourites, 3.2): how many such trails held each URL, decayed by α.
    """

    reason = "usually part of this activity"

    alpha: float = 0.95

    def __post_init__(self) -> None:
        super().__post_init__()
        self._members = SessionNotes()

    def rule(self, feed: Feed) -> Rule:
        trail, url = feed.visits["trail"], feed.visits["url"]
        start = self.sessions.first(feed, trail)
        is_new_to_trail = self._members.times(feed, mixed(mixed(trail, 1), url)) == 1
        return Rule([Count(start, url, where=is_new_to_trail)], ranks_by=start)
