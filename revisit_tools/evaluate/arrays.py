"""What scores and summaries do with columns, again and again."""

from collections.abc import Sequence

import numpy as np

from revisit_tools.segment.columns import Bools, Floats, Ints, Records
from revisit_tools.stream.times import DAY

_FAR = 7 * DAY


def run_starts(*columns: Ints) -> Bools:
    """Where a row differs from the one before it."""
    starts = np.zeros(len(columns[0]), np.bool_)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_firsts(starts: Bools) -> Ints:
    """For each row, the first row of its run."""
    return np.asarray(np.flatnonzero(starts)[np.cumsum(starts) - 1])


def run_lasts(starts: Bools) -> Ints:
    return np.asarray(np.append(np.flatnonzero(starts)[1:], len(starts))[np.cumsum(starts) - 1] - 1)


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """`arange` for each pair, end to end."""
    return np.asarray(
        np.repeat(firsts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    )


def look_up(keys: Ints, wanted: Ints) -> tuple[Ints, Bools]:
    """Where among the sorted keys each wanted one is, and whether it is there at all."""
    if not len(keys):
        return np.zeros_like(wanted), np.zeros(len(wanted), np.bool_)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return places, keys[places] == wanted


def summed(keys: Sequence[Ints], values: Ints) -> tuple[list[Ints], Ints]:
    """The distinct rows of the key columns, in order, and the sum of the values of each."""
    if not len(values):
        return list(keys), values
    varied = [key for key in reversed(keys) if key.min() != key.max()]
    order = np.lexsort(varied) if varied else np.arange(len(values))
    ordered = [key[order] for key in keys]
    firsts = np.flatnonzero(run_starts(*ordered))
    return [key[firsts] for key in ordered], np.add.reduceat(values[order], firsts)


def usual_span(times: Floats) -> slice:
    """The sorted times, less the few at either end that a wrong clock has put far from the rest."""
    gaps, few = np.diff(times), max(len(times) // 100, 1)
    usual = gaps[few:-few].max(initial=0)
    far = np.flatnonzero(gaps > max(_FAR, 10 * usual)) + 1 if len(times) > 3 else gaps[:0]
    return slice(int(far[far <= few].max(initial=0)), int(far[far > few].min(initial=len(times))))


class Sums:
    """Whole numbers added up by key. Being whole, they do not depend on the order of adding."""

    def __init__(self) -> None:
        self._parts: list[tuple[list[Ints], Ints]] = []

    def add(self, keys: Sequence[Ints], values: Ints) -> None:
        self._parts.append(summed(keys, values))
        if sum(len(values) for _, values in self._parts) > 3 * len(self._parts[0][1]):
            self.total()

    def count(self, *keys: Ints) -> None:
        self.add(keys, np.ones(len(keys[0]), np.int64))

    def total(self) -> tuple[list[Ints], Ints]:
        if len(self._parts) > 1:
            keys, values = zip(*self._parts, strict=True)
            columns = list(map(np.concatenate, zip(*keys, strict=True)))
            self._parts = [summed(columns, np.concatenate(values))]
        return self._parts[0]


class SortedMap:
    """A record for each key that it has been asked for."""

    def __init__(self, kind: np.dtype[np.void] | type[np.generic]) -> None:
        self.keys: Ints = np.zeros(0, np.int64)
        self.records: Records = np.zeros(0, kind)

    def rows_of(self, distinct_keys: Ints) -> Ints:
        """The keys must be sorted. A new one gets a record of zeros."""
        new = distinct_keys[~look_up(self.keys, distinct_keys)[1]]
        places = np.searchsorted(self.keys, new)
        self.keys = np.insert(self.keys, places, new)
        self.records = np.insert(self.records, places, np.zeros((), self.records.dtype))
        return np.searchsorted(self.keys, distinct_keys)
