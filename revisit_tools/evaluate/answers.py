"""The right answers to a task, worked out from whole sessions alone."""

from abc import ABC, abstractmethod
from itertools import islice

import numpy as np

from revisit_tools.evaluate.arrays import SortedMap, look_up, run_firsts, run_lasts, run_starts
from revisit_tools.evaluate.sessions import Block
from revisit_tools.models.engine.tables import grown
from revisit_tools.segment.columns import NONE, Bools, Ints, paired
from revisit_tools.tasks.task import ANY_LATER, Barred, Task

ANY_NUMBER = 1000  # of URLs to choose from: so many or more, or any at all
MOST_LISTED = 100


class Answers(ABC):
    """To one task, in one block. Rows are those of the block."""

    counts: Ints  # a visit that has any is a case
    choices: Ints  # how many URLs the answer had to be among

    def among(self, choices: Ints) -> "Answers":
        self.choices = np.minimum(choices, ANY_NUMBER)
        return self

    @abstractmethod
    def include(self, rows: Ints, urls: Ints) -> Bools: ...

    @abstractmethod
    def of(self, row: int) -> list[int]:
        """The first few, in the order in which they come."""


class Examiner:
    """Answers one task for block after block. It must be shown all of them."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._first_lines = SortedMap(np.int64)  # by user and URL
        self._known = np.zeros(0, np.int64)  # how many URLs, by user

    def answers(self, block: Block) -> Answers:
        task, size = self._task, len(block.visits)
        known_since, known = np.zeros(size, np.int64), np.full(size, 2 * ANY_NUMBER)
        if task.revisits_only:
            counted = self._counted(block)
            known_since[counted], known[counted] = self.learn(block)
        if task.steps[1] == ANY_LATER:
            answers = _AnyLater(task, block, known_since)
            known -= answers.barred_counts
            return answers.among(known)
        return _OneStep(task, block, known_since, self._counted(block)).among(known)

    def _counted(self, block: Block) -> Bools:
        return np.asarray(block.visits["start"] | (not self._task.before_start))

    def learn(self, block: Block) -> tuple[Ints, Ints]:
        """The line on which each visit's user first saw its URL, and how many they know by now."""
        visits = block.visits[self._counted(block)]
        users, lines = visits["user"], visits["line"]
        keys, firsts, inverse = np.unique(paired(users, visits["url"]), True, True)
        rows = self._first_lines.rows_of(keys)
        first_lines = self._first_lines.records
        first_lines[rows] = np.where(first_lines[rows], first_lines[rows], lines[firsts])
        known_since = first_lines[rows][inverse]
        is_new, self._known = known_since == lines, grown(self._known, users.max(initial=0) + 1)
        new_so_far = np.cumsum(is_new)
        known = (
            self._known[users] + new_so_far - (new_so_far - is_new)[run_firsts(run_starts(users))]
        )
        np.add.at(self._known, users[is_new], 1)
        return known_since, known


class _OneStep(Answers):
    def __init__(self, task: Task, block: Block, known_since: Ints, counted: Bools) -> None:
        visits = block.visits
        later = np.arange(len(visits)) + task.steps[0]
        is_case = counted & (later <= block.lasts)
        later = np.minimum(later, len(visits) - 1)
        is_case &= known_since[later] < visits["line"]
        if Barred.THIS_URL in task.barred:
            is_case &= visits["url"][later] != visits["url"]
        self._urls = np.where(is_case, visits["url"][later], NONE)
        self.counts = is_case.astype(np.int64)

    def include(self, rows: Ints, urls: Ints) -> Bools:
        return np.asarray(self._urls[rows] == urls)

    def of(self, row: int) -> list[int]:
        return [int(self._urls[row])]


class _AnyLater(Answers):
    """Each URL of a session or trail is an answer to one stretch of its visits, unless barred."""

    def __init__(self, task: Task, block: Block, known_since: Ints) -> None:
        trails = block.visits["trail"] * (task.within == "trail")
        order = np.lexsort((trails, block.firsts))
        self._places = np.argsort(order)  # of the block's rows, with each sequence brought together
        starts = run_starts(block.firsts[order], trails[order])
        urls, lines = block.visits["url"][order], block.visits["line"][order]
        self._urls, self._sequences, self._lasts = urls, run_firsts(starts), run_lasts(starts)
        self._keys, firsts, inverse = np.unique(paired(self._sequences, urls), True, True)
        self._ends = np.zeros_like(firsts)
        np.maximum.at(self._ends, inverse, np.arange(len(urls)) - task.steps[0] + 1)
        if Barred.SESSION in task.barred:
            self._ends = np.minimum(self._ends, firsts)
        known_at = paired(self._sequences[firsts], known_since[order][firsts])
        self._begins = np.searchsorted(paired(self._sequences, lines), known_at, "right")
        self._ends = np.maximum(self._ends, self._begins)

        previous = np.where(starts, NONE, np.roll(urls, 1))
        self._barred = [urls] * (Barred.THIS_URL in task.barred)
        if Barred.TRAIL_PREVIOUS in task.barred:
            self._barred.append(np.where(previous == urls, NONE, previous))
        begun, ended = (np.bincount(e, minlength=len(urls) + 1) for e in (self._begins, self._ends))
        counts = np.cumsum(begun - ended)[:-1]
        self.barred_counts = np.zeros_like(counts)
        for barred in self._barred:
            counts -= self._cover(np.arange(len(urls)), barred)
            self.barred_counts += barred[self._places] != NONE
        self.counts = counts[self._places]

    def include(self, rows: Ints, urls: Ints) -> Bools:
        return self._are_answers(self._places[rows], urls)

    def of(self, row: int) -> list[int]:
        place = self._places[row]
        later = self._urls[place + 1 : self._lasts[place] + 1]
        answers = later[self._are_answers(np.full(len(later), place), later)]
        return list(islice(dict.fromkeys(answers.tolist()), MOST_LISTED))

    def _are_answers(self, places: Ints, urls: Ints) -> Bools:
        are = self._cover(places, urls)
        for barred in self._barred:
            are &= barred[places] != urls
        return are

    def _cover(self, places: Ints, urls: Ints) -> Bools:
        at, is_there = look_up(self._keys, paired(self._sequences[places], urls))
        return np.asarray(is_there & (self._begins[at] <= places) & (places < self._ends[at]))
