from collections import defaultdict
from collections.abc import Collection

from revisit_tools.models.model import Model, Scores
from revisit_tools.models.ranking import Leaderboard
from revisit_tools.tasks.context import Context


class Markov(Model):
    """How often each URL directly followed this one in a session."""

    task = "next"
    scope = "site"
    reason = "usually follows this page"

    def __init__(self) -> None:
        self.followers: defaultdict[str, Leaderboard] = defaultdict(Leaderboard)

    def observe(self, context: Context) -> None:
        if len(context.session) > 1:
            self.followers[context.session[-2]].add(context.url)

    def merge(self, other: "Markov") -> None:
        for url, followers in other.followers.items():
            for follower, count in followers.scores.items():
                self.followers[url].add(follower, count)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        followers = self.followers.get(context.url)
        return followers.best(k + len(barred)) if followers else {}
