"""The precision of `path` offers, as in equation 4 of Chi, Tsao and Kuo.

Cases are grouped by the set of URLs in the session so far. A group's reference list is the k URLs
that are hits in most of its cases, with all that tie for the last place.
"""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from typing import BinaryIO

import numpy as np

from revisit_tools.evaluate.arrays import look_up, ranges, run_firsts, run_starts, summed
from revisit_tools.evaluate.judge import Judged
from revisit_tools.evaluate.sessions import Block
from revisit_tools.models.engine.tables import mixed
from revisit_tools.segment.columns import Bools, Ints, Records, paired, record_type

# A larger set of URLs is taken to be unique, so that a long session costs linear time.
_LARGEST_SHARED_SET = 100
_ROWS_AT_A_TIME = 1 << 20
_BUCKETS = 256

# Either `hits` of a URL among the cases of a set, or an offer, with its `place` in a list of some
# `length`. `model` numbers the labels: those scored at the hits, or the one that made the offer.
_ROW = record_type(set="i8", url="i8", group="i8", hits="i4", model="i4", place="i4", length="i4")


class PathGroups:
    """There are about as many groups as cases, so they wait on disk, in a file with no name."""

    def __init__(self) -> None:
        self._chunks: list[Ints] = []  # where each bucket of each chunk begins, in rows
        self._labels: dict[tuple[str, ...], int] = {}
        self._digests = np.zeros(0, np.int64)  # of the URLs; unlike ids, the same in any process

    def __getstate__(self) -> tuple[dict[tuple[str, ...], int], list[Records]]:
        return self._labels, list(self._read())

    def __setstate__(self, state: tuple[dict[tuple[str, ...], int], list[Records]]) -> None:
        PathGroups.__init__(self)
        self._labels = state[0]
        for rows in state[1]:
            self._write(rows)

    def add(self, block: Block, judged: Judged, groups: Ints, urls: list[str]) -> None:
        self._digests = np.append(self._digests, _digests(urls[len(self._digests) :]))
        visits, firsts, labels = block.visits, block.firsts, tuple(judged.offers)
        is_new = np.zeros(len(visits), np.bool_)
        is_new[np.unique(paired(firsts, visits["url"]), return_index=True)[1]] = True
        digests, met = self._digests[visits["url"]] * is_new, np.cumsum(is_new, dtype=np.int64)
        so_far = np.bitwise_xor.accumulate(digests)
        sets = so_far ^ (so_far ^ digests)[firsts]
        is_large = met - met[firsts] >= _LARGEST_SHARED_SET
        sets[is_large] = mixed(sets, visits["ts"].view(np.int64) + visits["line"])[is_large]
        is_case = (judged.answers.counts > 0) & (judged.scored > 0)

        # Cases in a row with the same set have the same answers, but for the very next URL.
        cases = np.flatnonzero(is_case & ~is_large)
        starts = np.flatnonzero(run_starts(met[cases], judged.scored[cases], groups[cases]))
        leaders, ahead = cases[starts], visits["url"][is_new]
        lengths = met[block.lasts[leaders]] - met[leaders]
        hits = np.repeat(np.diff(starts, append=len(cases)), lengths)
        if len(cases):
            next_hits = judged.answers.include(cases, ahead[met[cases]]).astype(np.int64)
            hits[np.cumsum(lengths) - lengths] = np.add.reduceat(next_hits, starts)
        at = np.repeat(leaders, lengths)
        numbers = np.array([self._number(labels[:count]) for count in range(len(labels) + 1)])
        found = ahead[ranges(met[leaders], lengths)]
        rows = [self._rows(sets[at], found, groups[at], numbers[judged.scored[at]], hits=hits)]
        for label, offers in judged.offers.items():
            offers, model = offers[is_case[offers["at"]]], self._number((label,))
            at, length = offers["at"], np.bincount(offers["at"])[offers["at"]]
            where = sets[at], offers["url"], groups[at], model
            rows.append(self._rows(*where, place=offers["place"], length=length))
            rows.append(self._rows(*where, hits=1)[is_large[at] & offers["is_hit"]])
        self._write(np.concatenate(rows, dtype=_ROW))

    def merge(self, other: "PathGroups", groups: Ints | None) -> None:
        numbers = np.array(list(map(self._number, other._labels)), np.int64)
        for rows in other._read():
            rows["model"] = numbers[rows["model"]]
            if groups is not None:
                rows["group"] = groups[rows["group"]]
            self._write(rows)

    def precision_sums(self, ks: Sequence[int]) -> dict[tuple[int, str, int], float]:
        """By group, label and k, the sum over cases of the share of offers on the list."""
        sums: Counter[tuple[int, str, int]] = Counter()
        for rows in self._read():
            hits, offers = rows[rows["hits"] > 0], rows[rows["place"] > 0]
            for label in {label for labels in self._labels for label in labels}:
                has_label = np.array([label in labels for labels in self._labels])
                own = offers[offers["model"] == self._labels.get((label,))]
                for k, is_listed in _on_the_lists(hits[has_label[hits["model"]]], own, ks):
                    listed = own[is_listed & (own["place"] <= k)]
                    keys = [listed["group"], np.minimum(listed["length"], k)]
                    (groups, lengths), counts = summed(keys, np.ones(len(listed), np.int64))
                    for group, length, count in np.column_stack([groups, lengths, counts]).tolist():
                        sums[group, label, k] += Fraction(count, length)  # type: ignore[assignment]
        return {key: float(total) for key, total in sums.items()}

    def _number(self, labels: tuple[str, ...]) -> int:
        return self._labels.setdefault(labels, len(self._labels))

    def _rows(
        self, sets: Ints, urls: Ints, groups: Ints, model: Ints | int, **more: Ints | int
    ) -> Records:
        rows = np.zeros(len(sets), _ROW)
        given = {"set": sets, "url": self._digests[urls], "group": groups, "model": model}
        for field, values in (given | more).items():
            rows[field] = values
        return rows

    @cached_property
    def _file(self) -> BinaryIO:
        return tempfile.TemporaryFile()

    def _write(self, rows: Records) -> None:
        buckets = (rows["set"] % _BUCKETS).astype(np.uint8)
        first = self._file.seek(0, 2) // _ROW.itemsize
        self._file.write(rows[np.argsort(buckets, kind="stable")].tobytes())
        self._chunks.append(first + np.append(0, np.cumsum(np.bincount(buckets, None, _BUCKETS))))

    def _read(self) -> Iterator[Records]:
        """Some buckets at a time. All rows of a set are in one."""
        if not self._chunks:
            return
        parts = min(1 + self._chunks[-1][-1] // _ROWS_AT_A_TIME, _BUCKETS)
        for low, high in pairwise(np.linspace(0, _BUCKETS, parts + 1).astype(int)):
            content = bytearray()
            for edges in self._chunks:
                self._file.seek(edges[low] * _ROW.itemsize)
                content += self._file.read((edges[high] - edges[low]) * _ROW.itemsize)
            yield np.frombuffer(content, _ROW)


def _on_the_lists(hits: Records, offers: Records, ks: Sequence[int]) -> Iterator[tuple[int, Bools]]:
    """For each k, which offers are on the reference list of their set."""
    if not len(hits):
        return
    sets = mixed(hits["set"], hits["group"])
    keys, firsts, inverse = np.unique(mixed(sets, hits["url"]), True, True)
    sets, counts = sets[firsts], np.bincount(inverse, hits["hits"])
    order = np.lexsort((-counts, sets))
    sets, counts, ahead = sets[order], counts[order], np.empty_like(order)
    ahead[order] = run_firsts(run_starts(sets, counts)) - run_firsts(run_starts(sets))
    at, is_there = look_up(keys, mixed(mixed(offers["set"], offers["group"]), offers["url"]))
    for k in ks:
        yield k, is_there & (ahead[at] < k)


def _digests(urls: list[str]) -> Ints:
    digests = (blake2b(url.encode(), digest_size=8).digest() for url in urls)
    return np.frombuffer(b"".join(digests), np.int64)
