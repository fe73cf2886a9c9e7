"""What a model is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar, Literal, TypeAlias

from revisit_tools.models.context import Context

Scope: TypeAlias = Literal["user", "site"]
Scores: TypeAlias = Mapping[str, float]


class Described:
    """What any model says of itself. The fields of a dataclass are its parameters."""

    # The replay sets these three on each instance.
    task: str | None = None  # on the class, None means any task
    scope: Scope = "user"
    freeze_at: float | None = None

    # Scores are logarithms, so a tie is a small difference rather than a ratio near 1.
    logarithmic = False
    reason: ClassVar[str] = ""
    fills: ClassVar[bool] = True  # its default for `fill`
    only_tasks: ClassVar[tuple[str, ...]] = ()  # if it has several of its own, and can do no other


class Model(Described, ABC):
    """Observes visits one by one, and scores URLs.

    The replay decides when each method is called, and turns scores into offers.
    """

    @abstractmethod
    def observe(self, context: Context) -> None:
        """Learn from the visit that the context has just moved to."""

    @abstractmethod
    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores | None:
        """Scores, higher is better, for at least the best `k` URLs that are not barred.

        None means that the model is not ready, and is not to be scored yet. Asking must not
        change what the model says later.
        """

    def begin_trail(self, context: Context) -> None:
        """A trail is about to begin; also a session, if `context.session` is empty."""

    def on_freeze(self) -> None:
        """All that may be learnt from has been observed. A model that trains in one go does now."""

    def follow(self, context: Context) -> None:
        """Keep up with a visit without learning from it. Replaces `observe` once frozen."""

    def shown(self, score: float) -> float:
        """A score as users see it."""
        return float(score)

    def explain(self, context: Context, url: str) -> str:
        """Why the URL, which has just been scored, is offered, in a few words."""
        return self.reason
