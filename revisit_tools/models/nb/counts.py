"""c(a, b) and n(b) by day, as sorted arrays that hold only what occurred."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.engine.compiling import Kernel
from revisit_tools.models.engine.predictor import Feed
from revisit_tools.models.engine.sequences import SessionNotes
from revisit_tools.models.engine.tables import grown
from revisit_tools.segment.columns import Bools, Floats, Ints
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.times import DAY

PATH_LENGTH = 50

# A key is a, b and the day, packed so that keys sort in that order.
DAY_BITS, URL_BITS = 16, 23
DAY_MASK, URL_MASK = (1 << DAY_BITS) - 1, (1 << URL_BITS) - 1
ROW_SHIFT = DAY_BITS + URL_BITS


class Paths(NamedTuple):
    """A list of URLs for each visit, end to end."""

    lengths: Ints
    urls: Ints

    @classmethod
    def of(cls, paths: list[tuple[int, ...]], wanted: Bools) -> "Paths":
        paths = [
            path if is_wanted else ()
            for path, is_wanted in zip(paths, wanted.tolist(), strict=True)
        ]
        lengths = np.fromiter(map(len, paths), np.int64, len(paths))
        return cls(lengths, np.fromiter(chain.from_iterable(paths), np.int64, lengths.sum()))


class SessionPaths:
    """A path is the latest 50 distinct URLs of a session, the latest first."""

    def __init__(self) -> None:
        self._sessions = SessionNotes()

    def of(self, feed: Feed, is_learnt: Bools) -> tuple[Paths, Paths]:
        """The path at each visit that is asked about, and two steps before each that is learnt."""
        now, earlier = [], []
        for notes, url in zip(self._sessions.of(feed), feed.visits["url"].tolist(), strict=True):
            one_back, two_back = notes.get("paths", ((), ()))
            at = one_back.index(url) if url in one_back else PATH_LENGTH - 1
            path = (url, *one_back[:at], *one_back[at + 1 :])
            notes["paths"] = path, one_back
            now.append(path)
            earlier.append(two_back)
        return Paths.of(now, feed.asked), Paths.of(earlier, is_learnt)


class SortedCounts:
    """How often each key was added."""

    def __init__(self) -> None:
        self._keys, self._counts = np.empty(0, np.int64), np.empty(0, np.int32)
        self._size = 0

    @property
    def keys(self) -> Ints:
        return self._keys[: self._size]

    @property
    def counts(self) -> NDArray[np.int32]:
        return self._counts[: self._size]

    def add(self, keys: Ints) -> None:
        keys, counts = np.unique(keys, return_counts=True)
        size, places = self._size, np.searchsorted(self.keys, keys)
        known = places < size
        known[known] = self.keys[places[known]] == keys[known]
        self.counts[places[known]] += counts[known].astype(np.int32)
        self._size += int((~known).sum())
        self._keys, self._counts = grown(self._keys, self._size), grown(self._counts, self._size)
        new = places[~known], keys[~known], counts[~known]
        _INSERT(self._size, self._keys, self._counts, size, *new)


class PairCounts:
    """Takes visits as they come, and counts them in bulk when told to.

    Days begin `phase` seconds after UTC midnight, and day 0 holds the first visit. Unless
    `by_day`, all counts are put on day 0, which takes less room.
    """

    def __init__(self, phase: float, by_day: bool) -> None:
        self.pairs, self.visits = SortedCounts(), SortedCounts()  # the second has a = 0
        self.begin = 0.0
        self.waiting = 0
        self._phase, self._by_day = phase, by_day
        self._waiting: list[tuple[Floats, Ints, Ints, Ints]] = []

    @property
    def url_count(self) -> int:
        """One more than the highest id that has been counted."""
        return int(self.visits.keys[-1] >> DAY_BITS) + 1 if len(self.visits.keys) else 0

    def day_of(self, ts: float) -> int:
        return int((ts - self.begin) // DAY)

    def add(self, times: Floats, urls: Ints, earlier: Paths) -> None:
        """Note visits, each with its session's path as it was two steps before."""
        if not len(times):
            return
        if not (self._waiting or self.url_count):
            self.begin = float((times[0] - self._phase) // DAY * DAY + self._phase)
        self._waiting.append((times, urls, earlier.lengths[: len(times)], earlier.urls))
        self.waiting += len(times) + len(earlier.urls)

    def count_until(self, end: float) -> None:
        if not self._waiting or self._waiting[0][0][0] >= end:
            return
        times, targets, lengths, sources = map(np.concatenate, zip(*self._waiting, strict=True))
        taken = int(np.searchsorted(times, end))
        pairs = int(lengths[:taken].sum())
        rest = times[taken:], targets[taken:], lengths[taken:], sources[pairs:]
        self._waiting, self.waiting = [rest] * bool(len(rest[0])), len(rest[0]) + len(rest[3])
        days = ((times[:taken] - self.begin) // DAY).astype(np.int64) * self._by_day
        targets, lengths, sources = targets[:taken], lengths[:taken], sources[:pairs]
        if targets.max() > URL_MASK or days[-1] > DAY_MASK:
            raise DataError(
                f"nb takes at most {URL_MASK:,} distinct URLs and {DAY_MASK:,} days; "
                "narrow the input, for example with ingest --query drop or --since"
            )
        visit_keys = targets << DAY_BITS | days
        pair_keys = sources << ROW_SHIFT | np.repeat(visit_keys, lengths)
        self.visits.add(visit_keys)
        self.pairs.add(pair_keys[sources != np.repeat(targets, lengths)])


def _insert(
    keys: Ints, counts: NDArray[np.int32], size: int, places: Ints, new_keys: Ints, new_counts: Ints
) -> None:
    """Like np.insert, but in place: a fresh copy every night would cost more than the fit."""
    end = size
    for new in range(len(places) - 1, -1, -1):
        for old in range(end - 1, places[new] - 1, -1):
            keys[old + new + 1], counts[old + new + 1] = keys[old], counts[old]
        end = places[new]
        keys[end + new], counts[end + new] = new_keys[new], new_counts[new]


_INSERT = Kernel(_insert, is_light=True)
