from revisit_tools.models.engine.counting import Count, Counting, Rule
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.models.engine.sequences import SessionNotes


class Markov(Counting):
    """How often each URL directly followed this one in a session."""

    task = "next"
    scope = "site"
    reason = "usually follows this page"

    def __init__(self) -> None:
        self._sessions = SessionNotes()

    def rule(self, feed: Feed) -> Rule:
        url = feed.visits["url"]
        (previous,) = self._sessions.earlier(feed, feed.visits["nth"], steps=1)
        return Rule([Count(previous, url)], ranks_by=url)
