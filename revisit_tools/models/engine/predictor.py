"""A model that takes a batch of columns at a time, as the quick built-in ones do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from revisit_tools.models.engine.compiling import Kernel
from revisit_tools.models.model import Described
from revisit_tools.segment.columns import Bools, Floats, Ints, Records
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.numbering import Numbering
from revisit_tools.stream.record import Visit


class Feed(NamedTuple):
    """A batch as a model gets it."""

    visits: Records
    asked: Bools
    silent: list[int]  # users whose sessions are over after it
    users: int  # how many there are so far
    urls: Numbering
    k: int = 0
    batch: Batch = Batch([])  # for any other field of the record
    rows: Ints | None = None  # which of the batch's visits these are, unless they are all

    def column(self, field: str) -> list[Any]:
        return self._picked(self.batch.column(field))

    def records(self) -> list[Visit]:
        return self._picked(self.batch.records())

    def only(self, rows: Ints) -> "Feed":
        within_batch = rows if self.rows is None else self.rows[rows]
        return self._replace(visits=self.visits[rows], asked=self.asked[rows], rows=within_batch)

    def _picked(self, values: list[Any]) -> list[Any]:
        return values if self.rows is None else [values[row] for row in self.rows.tolist()]


class Predictor(Described, ABC):
    loop: ClassVar[Kernel]
    # Whether one instance can keep users apart. If not, scope "user" makes one for each.
    keeps_users_apart: ClassVar[bool] = True
    # Whether the `start` task needs to show it any visits but the starts.
    needs_every_visit: ClassVar[bool] = True

    # Set on each instance, with the task and the scope.
    k = 3  # the usual length of a list; a feed may ask for another
    shows_scores = explains = False

    @abstractmethod
    def stretches(self, feed: Feed) -> Iterator[tuple[Any, int]]:
        """The state that the loop's steps get, and the place in the batch up to which it holds."""

    def shown(self, offers: Records, places: Ints) -> Floats:
        """The scores as users see them, for offers made at these places of the latest batch."""
        return np.asarray(offers["score"])

    def reasons(self, offers: Records) -> list[str]:
        return [self.reason] * len(offers)

    def is_learnt(self, visits: Records) -> Bools:
        return np.asarray(visits["ts"] < (np.inf if self.freeze_at is None else self.freeze_at))
