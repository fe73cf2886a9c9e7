"""Which models a stream has offers from, so far. Each is scored from its first offer on."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from operator import itemgetter

from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import Batch, Stream
from revisit_tools.tasks import TASKS


class Roster:
    def __init__(self, since: float | None = None) -> None:
        self.labels: dict[str, tuple[str, ...]] = {}  # by task; replaced, never changed in place
        self.lengths: Counter[tuple[str, str]] = Counter()  # the longest list, by task and label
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

    def longest(self, task: str) -> int:
        return max(self.lengths[task, label] for label in self.labels[task])

    def merge(self, other: "Roster") -> None:
        self.visits += other.visits
        self.lengths |= other.lengths
        for task, labels in other.labels.items():
            known = self.labels.get(task, ())
            self.labels = self.labels | {task: tuple(dict.fromkeys(known + labels))}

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
            for label in dict.fromkeys(chain.from_iterable(by_model)):
                lengths = [len(urls) for each in by_model if (urls := each.get(label)) is not None]
                self.lengths[task, label] = max([self.lengths[task, label], *lengths])
                if lengths and label not in self.labels.get(task, ()):
                    new.append((task, label))
        return new
