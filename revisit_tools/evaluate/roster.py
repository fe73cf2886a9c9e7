"""Which models a stream has offers from, so far. Each is scored from its first offer on."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, repeat
from operator import itemgetter

from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import Batch, Stream
from revisit_tools.tasks import TASKS


class Roster:
    def __init__(self, since: float | None = None) -> None:
        self.labels: dict[str, tuple[str, ...]] = {}  # by task; replaced, never changed in place
        self.longest: dict[str, int] = {}  # list offered, by task
        self.visits = 0
        self._since = since

    def stretches(self, stream: Stream) -> Iterator[tuple[dict[str, tuple[str, ...]], Batch]]:
        """The visits, in runs through which the same models are being scored."""
        nobody: dict[str, tuple[str, ...]] = {}
        for batch in stream:
            self.visits += len(batch)
            for piece in self._cut_at_newcomers(batch):
                early = 0
                if self._since is not None:
                    early = bisect_left(piece, self._since, key=itemgetter("ts"))
                    yield nobody, piece[:early]
                yield self.labels, piece[early:]

    def merge(self, other: "Roster") -> None:
        self.visits += other.visits
        for task, labels in other.labels.items():
            known = self.labels.get(task, ())
            self.labels = self.labels | {task: tuple(dict.fromkeys(known + labels))}
            self.longest[task] = max(self.longest.get(task, 0), other.longest[task])

    def _cut_at_newcomers(self, batch: Batch) -> Iterator[Batch]:
        if not self._newcomers(batch):
            yield batch
        elif len(batch) > 1:
            yield from self._cut_at_newcomers(batch[: len(batch) // 2])
            yield from self._cut_at_newcomers(batch[len(batch) // 2 :])
        else:
            for task, label in self._newcomers(batch):
                self.labels = self.labels | {task: (*self.labels.get(task, ()), label)}
            yield batch

    def _newcomers(self, batch: Batch) -> list[tuple[str, str]]:
        """The tasks and labels that are new in the batch. Also notes its longest lists."""
        offers = list(filter(None, map(dict.get, batch, repeat("offers"))))
        new: list[tuple[str, str]] = []
        for task in dict.fromkeys(chain.from_iterable(offers)):
            if task not in TASKS:
                raise DataError(f"offers are for a task {task!r}; use one of {', '.join(TASKS)}")
            by_model = list(filter(None, map(dict.get, offers, repeat(task))))
            lists = filter(None, chain.from_iterable(map(dict.values, by_model)))
            self.longest[task] = max(self.longest.get(task, 0), max(map(len, lists), default=0))
            new += [
                (task, label)
                for label in dict.fromkeys(chain.from_iterable(by_model))
                if label not in self.labels.get(task, ())
                and any(each.get(label) is not None for each in by_model)
            ]
        return new
