"""A whole log as columns, so that fitted models can be tried on a sample of any of its days."""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from math import inf

import numpy as np

from revisit_tools.evaluate.arrays import usual_span
from revisit_tools.evaluate.sessions import Block
from revisit_tools.evaluate.tally import Tallies
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.models.nb.counts import PairCounts
from revisit_tools.models.nb.fit import Fit
from revisit_tools.models.nb.model import NaiveBayes
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run
from revisit_tools.segment.columns import Bools, Records, session_keys
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.numbering import Numbering
from revisit_tools.stream.record import Fields
from revisit_tools.stream.streams import Stream
from revisit_tools.stream.times import DAY, format_date, format_day
from revisit_tools.tasks.path import PATH

FitOrMaker = Fit | Callable[[float], Fit]  # the second gives the fit in force at a time

K = 3
_VISITS_AT_A_TIME = 1 << 15

log = logging.getLogger(__name__)


class _Fitted(NaiveBayes):
    """Offers from whichever fit it is handed."""

    def __init__(self, fit: FitOrMaker) -> None:
        super().__init__()
        self._fit = fit

    def fit_for(self, ts: float) -> Fit:
        return self._fit(ts) if callable(self._fit) else self._fit

    def is_learnt(self, visits: Records) -> Bools:
        return np.zeros(len(visits), np.bool_)


class Log:
    """Days are numbered as in `counts`. The log covers those from `begin` to before `end`."""

    def __init__(self, visits: Records, urls: Numbering, until: float | None) -> None:
        if until is not None:
            visits = visits[: np.searchsorted(visits["ts"], until)]
        if not len(visits):
            cause = "before --until; give a later date" if until else "to read; did ingest fail?"
            raise DataError(f"there are no visits {cause}")
        self.visits, self.urls = visits[usual_span(visits["ts"])], urls
        first, last = self.visits["ts"][[0, -1]].tolist()
        if strays := len(visits) - len(self.visits):
            span = f"{format_day(first)} to {format_day(last)}"
            log.info("left out %s visit(s) with dates far from the others, %s", strays, span)
        self.counts = self._counted(phase=(until or 0) % DAY)
        self.end = self.counts.day_of(last + DAY if until is None else until + DAY / 2)
        # No stage may begin before the first visit's UTC day.
        self.begin = int(self.counts.begin < first // DAY * DAY)

    def time_of(self, day: int) -> float:
        return self.counts.begin + day * DAY

    def date_of(self, day: int) -> str:
        return format_date(self.time_of(day))

    def place_of(self, day: int) -> int:
        """Of that day's first visit."""
        return int(np.searchsorted(self._times, self.time_of(day)))

    def sample(self, first_day: int, end_day: int, most_visits: int) -> Records:
        """Whole sessions, drawn from those that reach into these days, and cut off after them."""
        low, high = self.place_of(first_day), self.place_of(end_day)
        sessions, sizes = np.unique(self._sessions[low:high], return_counts=True)
        order = np.random.default_rng(0).permutation(len(sessions))
        drawn = order[np.cumsum(sizes[order]) - sizes[order] < most_visits]
        visits = self.visits[:high][np.isin(self._sessions[:high], sessions[drawn])]
        visits = visits[-2 * most_visits :]  # a session may be endless
        visits["opens"][np.unique(visits["user"], return_index=True)[1]] = True
        return visits

    def replay_of(self, fits: Mapping[str, FitOrMaker]) -> Replay:
        """For each label, `nb` with that fit."""
        runs = [Run(label, PATH, _Fitted, {"fit": f}, "site", True) for label, f in fits.items()]
        replay = Replay(runs, k=K)
        replay.columns.urls = self.urls
        return replay

    def try_out(self, fits: Mapping[str, FitOrMaker], sample: Records, first_day: int) -> Tallies:
        """Judge the fits' `path` offers on a sample, as `predict | score` would."""
        since = self.time_of(first_day)
        offered = self._offered(self.replay_of(fits), sample, since) if len(sample) else ()
        return Tallies(None, [K], "success").count(Stream(offered), since)

    def _offered(self, replay: Replay, sample: Records, since: float) -> Iterator[Batch]:
        """A day at a time, so that what the fits of one night share is worked out once."""
        block, could_be_case = Block.of(sample), np.zeros(len(sample), np.bool_)
        has_two_more = np.arange(len(sample)) + 2 <= block.lasts
        could_be_case[np.argsort(sample["user"], kind="stable")] = has_two_more
        days = (sample["ts"] - self.counts.begin) // DAY
        for rows in np.split(np.arange(len(sample)), np.flatnonzero(np.diff(days)) + 1):
            batch = self._batch(sample[rows])
            batch.attach(replay.feed(batch, could_be_case[rows] & (sample["ts"][rows] >= since)))
            yield batch

    def _batch(self, visits: Records) -> Batch:
        columns = visits[["ts", "user", "url", "nth", "trail", "start"]].tolist()
        return Batch(
            [
                Fields(ts, str(user), self.urls.names[url], session=nth, trail=trail, start=start)
                for ts, user, url, nth, trail, start in columns
            ]
        )

    @cached_property
    def _sessions(self) -> Records:
        return session_keys(self.visits)

    @cached_property
    def _times(self) -> Records:
        return np.ascontiguousarray(self.visits["ts"])

    def _counted(self, phase: float) -> PairCounts:
        model, users = NaiveBayes(), self.visits["user"]
        model.counts = PairCounts(phase, by_day=True)
        last_visits = np.zeros(users.max() + 1, np.int64)
        last_visits[users] = np.arange(len(users)) // _VISITS_AT_A_TIME
        for part, start in enumerate(range(0, len(users), _VISITS_AT_A_TIME)):
            visits = self.visits[start : start + _VISITS_AT_A_TIME]
            silent, asked = (
                np.flatnonzero(last_visits == part).tolist(),
                np.zeros(len(visits), bool),
            )
            model.learn(Feed(visits, asked, silent, len(last_visits), self.urls), ~asked)
        model.counts.count_until(inf)
        return model.counts
