"""Learning from each case, but only once the stream has shown its answer."""

from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.blend.candidates import Candidates
from revisit_tools.models.blend.cues import seconds_between
from revisit_tools.models.blend.memory import Remembered, own_record
from revisit_tools.models.blend.network import Activity, Floats32, Network, learn
from revisit_tools.models.engine.compiling import jitable
from revisit_tools.segment.columns import Bools, Ints, Records, record_type
from revisit_tools.stream.times import MINUTE
from revisit_tools.tasks.task import ANY_LATER, Task

# Every one of a user's first so many cases is learnt from. After that the nth is learnt from with
# a chance of this number over n, since the weights settle long before a large history ends.
_EAGER_OWN_CASES = 2000
_PATIENCE, _MOST_STEPS = 30 * MINUTE, 200  # for a case whose answers may come at any time
_WAITING_CASES, _WAITING_ROWS = 1024, 1 << 15

_CASE = record_type(
    **dict.fromkeys(("user", "visit", "session", "trail", "second"), "i4"), first="i8", rows="i8"
)
# `oldest` and `next` number the waiting cases, and `row` the rows that they have taken.
_PROGRESS = record_type(cases="i8", credit="f8", oldest="i8", next="i8", row="i8")


class Lessons(NamedTuple):
    eager_cases: int  # as _EAGER_OWN_CASES, but over all users
    fewest_steps: int
    is_open_ended: bool
    within_trail: bool
    progress: Records  # one
    cases: Records  # this, `table` and `urls` are rings
    table: Floats32
    urls: Ints

    @classmethod
    def of(cls, task: Task, columns: int, eager_cases: int) -> "Lessons":
        is_open_ended = task.steps[1] == ANY_LATER
        rows = _WAITING_ROWS * is_open_ended
        return cls(
            eager_cases,
            task.steps[0],
            is_open_ended,
            task.within == "trail",
            np.zeros(1, _PROGRESS),
            np.zeros(_WAITING_CASES * is_open_ended, _CASE),
            np.zeros((rows, columns), np.float32),
            np.zeros(rows, np.int64),
        )


class Learner(NamedTuple):
    lessons: Lessons
    network: Network
    activity: Activity
    hits: Bools


@jitable
def is_chosen(lessons: Lessons, own_cases: int) -> bool:
    """Whether to learn from the present case."""
    progress = lessons.progress[0]
    progress.cases += 1
    progress.credit += min(1, _EAGER_OWN_CASES / own_cases, lessons.eager_cases / progress.cases)
    if progress.credit < 1:
        return False
    progress.credit -= 1
    return not lessons.is_open_ended or progress.next - progress.oldest < len(lessons.cases)


@jitable
def study(learner: Learner, found: Candidates, person: Any, visit: Any) -> None:
    """Take the moment before this visit as a case."""
    rows, lessons = found.moment[0].count + 1, learner.lessons
    if not lessons.is_open_ended:
        for row in range(1, rows):
            learner.hits[row] = found.urls[row] == visit.url
        _learn(learner, found.table[:rows])
        return
    progress, room = lessons.progress[0], len(lessons.table)
    first = progress.row
    if first % room + rows > room:  # a case's rows lie together
        first += room - first % room
    oldest = lessons.cases[progress.oldest % len(lessons.cases)]
    if first + rows > (oldest.first if progress.oldest < progress.next else first) + room:
        return
    case = lessons.cases[progress.next % len(lessons.cases)]
    case.user, case.visit, case.session = visit.user, person.visits, person.sessions
    case.trail, case.second, case.first, case.rows = person.trail, person.ms // 1000, first, rows
    progress.next, progress.row = progress.next + 1, first + rows
    for row in range(rows):
        lessons.urls[first % room + row] = found.urls[row]
        for column in range(found.table.shape[1]):
            lessons.table[first % room + row, column] = found.table[row, column]


@jitable
def finish_waiting(learner: Learner, memory: Remembered, visit: Any) -> None:
    """Learn from the open-ended cases that have waited long enough, by what their users did."""
    lessons, progress = learner.lessons, learner.lessons.progress[0]
    while progress.oldest < progress.next:
        case = lessons.cases[progress.oldest % len(lessons.cases)]
        steps = memory.people[case.user].visits - case.visit
        if steps < _MOST_STEPS and seconds_between(case.second, int(visit.ts)) <= _PATIENCE:
            break
        progress.oldest += 1
        first = case.first % len(lessons.table)
        for row in range(1, case.rows):
            own = own_record(memory.own, case.user, lessons.urls[first + row])
            is_within = (
                own.trail == case.trail if lessons.within_trail else own.session == case.session
            )
            learner.hits[row] = is_within and own.visit >= case.visit + lessons.fewest_steps
        _learn(learner, lessons.table[first : first + case.rows])


@jitable
def _learn(learner: Learner, table: Floats32) -> None:
    hits = 0
    for row in range(1, len(table)):
        hits += learner.hits[row]
    if 0 < hits < len(table) - 1:
        learn(learner.network, table, learner.hits, learner.activity)
