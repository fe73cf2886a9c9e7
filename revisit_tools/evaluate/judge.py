"""Judging offers: which visits are cases, and which of each model's offers are hits."""

from collections.abc import Callable, Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np

from revisit_tools.evaluate.answers import Answers, Examiner
from revisit_tools.evaluate.arrays import look_up, ranges
from revisit_tools.evaluate.sessions import Block, FinishedSessions
from revisit_tools.segment.columns import Bools, Ints, Records, record_type
from revisit_tools.stream.batch import Batch, Label
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.streams import Visits
from revisit_tools.tasks import TASKS

# `at` is the offer's line while it waits, and its visit's row once its block is judged.
_OFFER = record_type(at="i8", url="i4", place="i4", is_padding="?", is_hit="?")


class Roster:
    """The models that have made offers so far. Each is scored from its first offer on."""

    def __init__(self) -> None:
        self.first_lines: dict[Label, int] = {}
        self.lengths: dict[Label, int] = {}  # of the longest list
        self.visits = 0

    @property
    def tasks(self) -> list[str]:
        return [task for task in TASKS if self.labels(task)]

    def labels(self, task: str) -> tuple[str, ...]:
        """In the order of their first offers."""
        ordered = sorted(self.first_lines, key=self.first_lines.__getitem__)
        return tuple(label for each, label in ordered if each == task)

    def longest(self, task: str) -> int:
        return max(self.lengths[task, label] for label in self.labels(task))

    def merge(self, other: "Roster") -> None:
        self.visits += other.visits
        for key, line in other.first_lines.items():
            self.first_lines.setdefault(key, line)
            self.lengths[key] = max(other.lengths[key], self.lengths.get(key, 0))

    def require_offers(self) -> None:
        if not self.visits:
            raise DataError("there are no visits to score; did an earlier stage fail?")
        if not self.first_lines:
            raise DataError(
                "no visit has offers; put predict before score, with any --freeze date inside the "
                "data"
            )


class Judged(NamedTuple):
    """One task in one block."""

    task: str
    answers: Answers
    scored: Ints  # for each visit, how many of the labels were being scored by then
    offers: dict[str, Records]  # by label, in the order of the roster


class Judge:
    """Reads one stream. Visits before `since` (Unix seconds) are scored for no model."""

    def __init__(
        self,
        stream: Visits,
        since: float | None = None,
        on_batch: Callable[[Batch, Records], None] | None = None,
    ) -> None:
        self.roster = Roster()
        self._sessions = FinishedSessions(stream, self._note)
        self.users, self.urls = self._sessions.columns.users, self._sessions.columns.urls
        self._since, self._on_batch = -inf if since is None else since, on_batch
        self._waiting: dict[Label, list[Records]] = {}
        self._examiners = {name: Examiner(task) for name, task in TASKS.items()}

    def __iter__(self) -> Iterator[tuple[Block, list[Judged]]]:
        for block in self._sessions:
            tasks = self.roster.tasks
            for name, task in TASKS.items():
                if task.revisits_only and name not in tasks:  # its offers may begin later
                    self._examiners[name].learn(block)
            order = np.argsort(block.visits["line"])
            yield block, [self._judged(task, block, order) for task in tasks]

    def _note(self, batch: Batch, visits: Records) -> None:
        self.roster.visits += len(batch)
        padded = dict(batch.offered("padded"))
        for key, lists in batch.offered("offers"):
            if key[0] not in TASKS:
                raise DataError(f"offers are for a task {key[0]!r}; use one of {', '.join(TASKS)}")
            if key not in self.roster.first_lines:
                if lists.count(None) == len(lists):
                    continue
                first = next(at for at, urls in enumerate(lists) if urls is not None)
                self.roster.first_lines[key] = int(visits["line"][first])
            lengths = np.array([len(urls) if urls else 0 for urls in lists])
            self.roster.lengths[key] = max(self.roster.lengths.get(key, 0), int(lengths.max()))
            offers = np.zeros(lengths.sum(), _OFFER)
            offers["at"] = np.repeat(visits["line"], lengths)
            offers["url"] = self.urls.ids_of(chain.from_iterable(filter(None, lists)))
            offers["place"] = ranges(np.ones_like(lengths), lengths)
            if key in padded:
                ranked = lengths - [count or 0 for count in padded[key]]
                offers["is_padding"] = offers["place"] > np.repeat(ranked, lengths)
            self._waiting.setdefault(key, []).append(offers)
        if self._on_batch:
            self._on_batch(batch, visits)

    def _judged(self, task: str, block: Block, order: Ints) -> Judged:
        answers, labels = self._examiners[task].answers(block), self.roster.labels(task)
        lines = block.visits["line"]
        first_lines = [self.roster.first_lines[task, label] for label in labels]
        scored = np.searchsorted(first_lines, lines, "right") * (block.visits["ts"] >= self._since)
        by_label = {}
        for label in labels:
            waiting = np.concatenate(self._waiting[task, label], dtype=_OFFER)
            places, is_here = look_up(lines[order], waiting["at"])
            self._waiting[task, label], offers = [waiting[~is_here]], waiting[is_here]
            offers["at"] = order[places[is_here]]
            offers["is_hit"] = answers.include(offers["at"], offers["url"].astype(np.int64))
            by_label[label] = offers
        return Judged(task, answers, scored, by_label)


def first_hits(offers: Records, visits: int, among: Bools | bool = True) -> Ints:
    """For each visit, the place of its first hit, from 1, or else 0."""
    hits, places = offers[offers["is_hit"] & among][::-1], np.zeros(visits, np.int64)
    places[hits["at"]] = hits["place"]  # where a row repeats, the last one written stays
    return places
