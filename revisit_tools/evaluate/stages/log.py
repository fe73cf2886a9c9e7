"""A whole log in a few numbers a visit, so that fitted models can be tried on any of its days."""

from array import array
from collections.abc import Iterator
from itertools import groupby
from math import inf
from operator import itemgetter

import numpy as np

from revisit_tools.evaluate.tally import Ledger, tally
from revisit_tools.models.model import Model
from revisit_tools.models.nb.counts import PairCounts
from revisit_tools.models.nb.fit import Fit
from revisit_tools.models.nb.model import NaiveBayes
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import Batch, Stream
from revisit_tools.stream.times import DAY
from revisit_tools.tasks.context import Context
from revisit_tools.tasks.path import PATH

_BATCH = 1024


class _Counting(NaiveBayes):
    """Counts as `nb` does, by day, and keeps each visit's time, user, session and URL."""

    def __init__(self, phase: float) -> None:
        super().__init__()
        self.counts = PairCounts(phase, by_day=True)
        self.times = array("d")
        self.rows = array("i")  # of three: user, session (by its first visit) and URL
        self._users: dict[str, int] = {}

    def observe(self, context: Context) -> None:
        super().observe(context)
        user = self._users.setdefault(context.user, len(self._users))
        session = context.notes.setdefault("first visit", len(self.times))
        self.times.append(context.ts)
        self.rows.extend((user, session, self.counts.ids[context.url]))


class _Fitted(NaiveBayes):
    """Offers from a fit that was made beforehand."""

    def __init__(self, counts: PairCounts, fit: Fit) -> None:
        super().__init__()
        self.counts, self._fit = counts, fit

    def fit_for(self, ts: float) -> Fit:
        return self._fit

    def observe(self, context: Context) -> None:
        self.follow(context)


class Log:
    def __init__(self, stream: Stream, until: float | None) -> None:
        replay = Replay([_run("nb", _Counting, phase=(until or 0) % DAY)], freeze=until)
        for batch in with_trails(stream):
            replay.feed(batch, offering=False)
        counting = replay.shared[0]
        assert isinstance(counting, _Counting)
        if not counting.times:
            cause = "before --until; give a later date" if until else "to read; did ingest fail?"
            raise DataError(f"there are no visits {cause}")
        self.counts = counting.counts
        self.counts.count_until(inf)
        self._times = np.frombuffer(counting.times)
        self._rows = np.frombuffer(counting.rows, np.int32).reshape(-1, 3)
        self.end = self.counts.day_of(self._times[-1] + DAY if until is None else until + DAY / 2)
        # No stage may begin before the first visit's UTC day.
        self.begin = int(self.counts.begin < self._times[0] // DAY * DAY)

    def time_of(self, day: int) -> float:
        return self.counts.begin + day * DAY

    def try_out(self, fits: dict[str, Fit], first_day: int, end_day: int) -> Ledger:
        """Judge each fit's `path` offers on these days, as `predict --freeze | score` would."""
        runs = [_run(label, _Fitted, counts=self.counts, fit=fit) for label, fit in fits.items()]
        replay = Replay(runs)
        visits = self._visits(self.time_of(first_day), self.time_of(end_day))
        return tally(_offered(replay, batch) for batch in visits)

    def _visits(self, since: float, until: float) -> Iterator[list[tuple[bool, dict[str, object]]]]:
        """The sessions that reach into a period, and whether each visit could be a case of it."""
        low, high = np.searchsorted(self._times, (since, until))
        sessions = self._rows[:high, 1]
        chosen = np.flatnonzero(np.isin(sessions, sessions[low:]))
        order = np.argsort(sessions[chosen], kind="stable")
        in_order = sessions[chosen][order]
        two_more = np.zeros(len(chosen), np.bool_)
        two_more[order[:-2]] = in_order[:-2] == in_order[2:]
        asked = two_more & (chosen >= low)
        for at in range(0, len(chosen), _BATCH):
            part = chosen[at : at + _BATCH]
            columns = asked[at : at + _BATCH], part, self._times[part], *self._rows[part].T
            yield [
                (ask, self._visit(*row))
                for ask, *row in zip(*(column.tolist() for column in columns), strict=True)
            ]

    def _visit(self, line: int, ts: float, user: int, session: int, url: int) -> dict[str, object]:
        place = {"session": session, "trail": session, "start": line == session}
        return {"ts": ts, "user": str(user), "url": self.counts.urls[url], **place}


def _run(label: str, model: type[Model], **settings: object) -> Run:
    return Run(label, PATH, model, settings, "site", fill=True)


def _offered(replay: Replay, visits: list[tuple[bool, dict[str, object]]]) -> Batch:
    for asked, run in groupby(visits, itemgetter(0)):
        replay.feed([visit for _, visit in run], offering=asked)
    return [visit for _, visit in visits]
