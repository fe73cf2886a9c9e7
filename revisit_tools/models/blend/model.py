from collections.abc import Collection
from functools import cached_property
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING

from revisit_tools.models.model import Model, Scores
from revisit_tools.tasks.context import Context

if TYPE_CHECKING:
    from revisit_tools.models.blend.ranker import Ranker


class Blend(Model):
    """A learned mix of recency, habit, context and what others do.

    Gathers candidates from tables of the user's own visits and of everyone's, and ranks them with
    a small network that starts from shipped weights and goes on learning from the stream.
    """

    scope = "site"
    logarithmic = True

    starting_weights = Path(__file__).with_name("weights.json")

    @cached_property
    def ranker(self) -> "Ranker":
        # Numba loads when the model is run, not when it is merely listed.
        from revisit_tools.models.blend.network import read_weights
        from revisit_tools.models.blend.ranker import Ranker

        task = self.task or "next"
        return Ranker(task, read_weights(self.starting_weights)[task])

    def begin_trail(self, context: Context) -> None:
        if self.task == "start":
            self.ranker.study(context)

    def observe(self, context: Context) -> None:
        self.ranker.remember(context, frozen=False)
        if self.task != "start":
            self.ranker.study(context)

    def follow(self, context: Context) -> None:
        self.ranker.remember(context, frozen=True)

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        frozen = self.freeze_at is not None and context.ts >= self.freeze_at
        return self.ranker.scores(context, k, frozen)

    def shown(self, score: float) -> float:
        return exp(score)

    def explain(self, context: Context, url: str) -> str:
        return self.ranker.explain(url)
