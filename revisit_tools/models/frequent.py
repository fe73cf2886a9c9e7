from revisit_tools.models.engine.counting import ONE_ROW, Count, Counting, Rule
from revisit_tools.models.engine.predictor import Feed


class Frequent(Counting):
    """The most visited URLs, or the commonest starts."""

    reason = "often visited"

    def rule(self, feed: Feed) -> Rule:
        counted = feed.visits["start"] | (self.task != "start")
        return Rule([Count(ONE_ROW, feed.visits["url"], where=counted)], ranks_by=ONE_ROW)
