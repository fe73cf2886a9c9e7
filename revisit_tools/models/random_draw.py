import random
from collections.abc import Collection
from dataclasses import dataclass

from revisit_tools.models.context import Context
from revisit_tools.models.model import Model, Scores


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
