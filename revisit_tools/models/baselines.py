"""The models that any other has to beat."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from itertools import filterfalse, islice

from revisit_tools.models.model import Model, Scores
from revisit_tools.models.ranking import Leaderboard
from revisit_tools.tasks import TASKS
from revisit_tools.tasks.context import Context


class Recent(Model):
    """The latest distinct URLs, or starts.

    The baseline of SmartFavourites (4.3.2). A URL's score is 1 / its place.
    """

    reason = "visited recently"

    def observe(self, context: Context) -> None:
        """The context remembers all that this model needs."""

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        history = context if self.scope == "user" else context.everyone
        latest = filterfalse(barred.__contains__, TASKS[self.task or "next"].latest(history))
        return {url: 1 / place for place, url in enumerate(islice(latest, k), 1)}


class Frequent(Model):
    """The most visited URLs, or the commonest starts."""

    reason = "often visited"

    def __init__(self) -> None:
        self._counts = Leaderboard()

    def observe(self, context: Context) -> None:
        if self.task != "start" or context.visit["start"]:
            self._counts.add(context.url)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        return self._counts.best(k + len(barred))


@dataclass(eq=False)
class Random(Model):
    """A seeded draw from the URLs, or starts, seen so far."""

    reason = "drawn at random"

    seed: int = 0

    def __post_init__(self) -> None:
        self._known: set[str] = set()
        self._urls: list[str] = []

    def observe(self, context: Context) -> None:
        if context.url not in self._known and (self.task != "start" or context.visit["start"]):
            self._known.add(context.url)
            self._urls.append(context.url)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        # Seeded by the query, so that one draw does not depend on how many were made before.
        rng = random.Random(f"{self.seed} {context.user} {context.ts:.3f} {len(context.session)}")
        drawn: dict[str, float] = {}
        moved: dict[int, int] = {}  # a Fisher-Yates shuffle that leaves the list alone
        for last in reversed(range(len(self._urls))):
            pick = rng.randint(0, last)
            url = self._urls[moved.get(pick, pick)]
            moved[pick] = moved.get(last, last)
            if url not in barred:
                drawn[url] = 1 / (len(drawn) + 1)
                if len(drawn) == k:
                    break
        return drawn
