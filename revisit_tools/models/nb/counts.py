"""c(a, b) and n(b) by day, as sorted arrays that hold only what occurred."""

from array import array
from bisect import bisect_left
from math import inf

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.compiling import compiled
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.times import DAY

Ints = NDArray[np.int64]

PATH_LENGTH = 50

# A key is a, b and the day, packed so that keys sort in that order.
DAY_BITS, URL_BITS = 16, 23
DAY_MASK, URL_MASK = (1 << DAY_BITS) - 1, (1 << URL_BITS) - 1
ROW_SHIFT = DAY_BITS + URL_BITS


class SessionPath:
    """A session's URLs as ids."""

    __slots__ = ("before", "distinct", "last_two")

    def __init__(self) -> None:
        self.distinct = array("q")
        self.last_two: tuple[int, ...] = ()
        self.before: dict[int, None] = {}  # the latest 50 distinct, short of the last two visits

    def step(self, url_id: int) -> None:
        if len(self.last_two) == 2:
            self.before.pop(self.last_two[0], None)
            self.before[self.last_two[0]] = None
            if len(self.before) > PATH_LENGTH:
                del self.before[next(iter(self.before))]
        self.last_two = (*self.last_two[-1:], url_id)

    def latest(self) -> "array[int]":
        """The latest 50 distinct URLs, this one included."""
        newest_first = dict.fromkeys((*self.last_two[::-1], *reversed(self.before)))
        return array("q", newest_first)[:PATH_LENGTH]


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
        self.add_distinct(*np.unique(keys, return_counts=True))

    def add_distinct(self, keys: Ints, counts: Ints) -> None:
        """The keys must be sorted."""
        size, places = len(self.keys), np.searchsorted(self.keys, keys)
        known = places < size
        known[known] = self.keys[places[known]] == keys[known]
        self.counts[places[known]] += counts[known].astype(np.int32)
        grown = size + int((~known).sum())
        if grown > len(self._keys):
            self._keys, self._counts = _with_room(self.keys, grown), _with_room(self.counts, grown)
        _insert(self._keys, self._counts, size, places[~known], keys[~known], counts[~known])
        self._size = grown


class PairCounts:
    """Takes visits one by one, and counts them in bulk when told to.

    Days begin `phase` seconds after UTC midnight, and day 0 holds the first visit. Unless
    `by_day`, all counts are put on day 0, which takes less room.
    """

    def __init__(self, phase: float, by_day: bool) -> None:
        self.ids: dict[str, int] = {}
        self.urls: list[str] = []
        self.pairs, self.visits = SortedCounts(), SortedCounts()  # the second has a = 0
        self.begin = 0.0
        self._phase, self._by_day = phase, by_day
        self._times, self._targets = array("d"), array("q")
        self._path_lengths, self._paths = array("q"), array("q")

    @property
    def waiting(self) -> int:
        return len(self._paths) + len(self._times)

    def id_of(self, url: str) -> int:
        url_id = self.ids.setdefault(url, len(self.urls))
        if url_id == len(self.urls):
            self.urls.append(url)
        return url_id

    def day_of(self, ts: float) -> int:
        return int((ts - self.begin) // DAY)

    def add(self, ts: float, path: SessionPath) -> None:
        """Note the visit that the path has just stepped to."""
        if not self._times and not len(self.visits.keys):
            self.begin = (ts - self._phase) // DAY * DAY + self._phase
        self._times.append(ts)
        self._targets.append(path.last_two[-1])
        self._path_lengths.append(len(path.before))
        self._paths.extend(path.before)

    def count_until(self, end: float) -> None:
        if not (taken := bisect_left(self._times, end)):
            return
        days = ((np.array(self._times[:taken]) - self.begin) // DAY).astype(np.int64) * self._by_day
        if len(self.urls) > URL_MASK or days[-1] > DAY_MASK:
            raise DataError(
                f"nb takes at most {URL_MASK:,} distinct URLs and {DAY_MASK:,} days; "
                "narrow the input, for example with ingest --query drop or --since"
            )
        targets, lengths = np.array(self._targets[:taken]), np.array(self._path_lengths[:taken])
        pairs = int(lengths.sum())
        visit_keys = targets << DAY_BITS | days
        sources = np.array(self._paths[:pairs])
        pair_keys = sources << ROW_SHIFT | np.repeat(visit_keys, lengths)
        self.visits.add(visit_keys)
        self.pairs.add(pair_keys[sources != np.repeat(targets, lengths)])
        del self._times[:taken], self._targets[:taken], self._path_lengths[:taken]
        del self._paths[:pairs]

    def merge(self, other: "PairCounts") -> None:
        """Add the counts of other sessions. Day 0 becomes the earlier of the two."""
        sides = []
        for side in (self, other):
            side.count_until(inf)
            if len(side.visits.keys):
                sides.append((side.begin, side.pairs, side.visits, list(side.urls)))
        self.pairs, self.visits = SortedCounts(), SortedCounts()
        self.begin = min((begin for begin, *_ in sides), default=0.0)
        for begin, pairs, visits, urls in sides:
            ids = np.array(list(map(self.id_of, urls)))
            shift = round((begin - self.begin) / DAY) * self._by_day
            for theirs, ours in ((pairs, self.pairs), (visits, self.visits)):
                a = ids[theirs.keys >> ROW_SHIFT] * (theirs is pairs)
                b, day = ids[theirs.keys >> DAY_BITS & URL_MASK], theirs.keys & DAY_MASK
                keys = a << ROW_SHIFT | b << DAY_BITS | day + shift
                order = np.argsort(keys)
                ours.add_distinct(keys[order], theirs.counts[order].astype(np.int64))


def _with_room(values: NDArray[np.generic], size: int) -> NDArray:  # type: ignore[type-arg]
    roomy = np.empty(size + size // 2, values.dtype)
    roomy[: len(values)] = values
    return roomy


@compiled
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
