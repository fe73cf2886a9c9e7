"""Finished sessions as columns, which is what it takes to know the right answers."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from revisit_tools.evaluate.arrays import run_firsts, run_lasts, run_starts
from revisit_tools.segment.columns import VISIT, Bools, Columns, Ints, Records
from revisit_tools.segment.sessions import SURELY_OVER
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.streams import Visits, batches_of

_BLOCK_VISITS = 1 << 16
_NEVER = np.iinfo(np.int64).max


class Block(NamedTuple):
    """Whole sessions, user by user and in order. A user's later ones are in later blocks."""

    visits: Records
    closed_by: Ints  # the line that showed each visit's session to be over
    is_before_pause: bool = False

    @classmethod
    def of(cls, visits: Records) -> "Block":
        """The visits of a stream that has ended."""
        return cls(visits[np.argsort(visits["user"], kind="stable")], np.full(len(visits), _NEVER))

    @property
    def firsts(self) -> Ints:
        """For each visit, the row of its session's first."""
        return run_firsts(self.visits["opens"])

    @property
    def lasts(self) -> Ints:
        return run_lasts(self.visits["opens"])


class FinishedSessions:
    """Reads one stream. `on_batch` is shown each batch, with its visits as columns."""

    def __init__(
        self, stream: Visits, on_batch: Callable[[Batch, Records], None] | None = None
    ) -> None:
        self.columns = Columns()
        self._batches, self._on_batch = batches_of(stream), on_batch

    def __iter__(self) -> Iterator[Block]:
        held, fresh = [np.zeros(0, VISIT)], 0
        for batch in chain(self._batches, [None]):
            if batch:
                held.append(self.columns.of(batch)[0])
                fresh += len(batch)
                if self._on_batch:
                    self._on_batch(batch, held[-1])
                # Larger blocks for a longer stream keep the work on each user's past linear.
                if fresh < max(_BLOCK_VISITS, len(held[0]), self.columns.lines >> 6):
                    continue
            visits = np.concatenate(held, dtype=VISIT)
            block, is_over = _judged(visits)
            if batch is not None:
                going_on = block.visits[~is_over]
                held, fresh = [going_on[np.argsort(going_on["line"])]], 0
                block = Block(block.visits[is_over], block.closed_by[is_over], not batch)
            if len(block.visits):
                yield block


def _judged(visits: Records) -> tuple[Block, Bools]:
    """A session is over once its user opens another, or the stream's time has left it behind."""
    block = Block.of(visits)
    by_user, lasts = block.visits, block.lasts
    too_late = np.searchsorted(visits["ts"], by_user["ts"][lasts] + SURELY_OVER, "right")
    has_next = lasts < run_lasts(run_starts(by_user["user"]))
    closed_by = np.minimum(
        np.append(visits["line"], _NEVER)[too_late],
        np.where(has_next, np.roll(by_user["line"], -1)[lasts], _NEVER),
    )
    return Block(by_user, closed_by), closed_by != _NEVER
