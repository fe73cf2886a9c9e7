"""The precision of `path` offers, as in equation 4 of Chi, Tsao and Kuo.

Cases are grouped by the set of URLs in the session so far. A group's reference list is the k URLs
that are hits in most of its cases, with all that tie for the last place.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from heapq import nlargest
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from revisit_tools.evaluate.cases import Cohort, lists_of
from revisit_tools.evaluate.sessions import Session
from revisit_tools.tasks.path import PATH

# Beyond this many distinct URLs a session's cases are grouped among themselves alone. All that
# lies ahead of them then ties, so a sample of it will do, and a long session costs linear time.
_LARGEST_SHARED_SET = 100


class PathGroups:
    """There are about as many groups as cases, so they are kept and sorted on disk."""

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect("", check_same_thread=False)  # a private file with no name
        database.execute("CREATE TABLE stretch (set_digest INTEGER, cases BLOB)")
        return database

    def __getstate__(self) -> list[tuple[int, bytes]]:
        return list(self.rows())

    def __setstate__(self, rows: list[tuple[int, bytes]]) -> None:
        self.extend(rows)

    def add(self, session: Session, cohorts: Sequence[Cohort]) -> None:
        if cohorts[session.tags[-1]].labels.get("path"):
            self.extend(_stretches(session, cohorts))

    def extend(self, rows: Iterable[tuple[int, bytes]]) -> None:
        self._database.executemany("INSERT INTO stretch VALUES (?, ?)", rows)

    def rows(self) -> Iterator[tuple[int, bytes]]:
        return self._database.execute("SELECT * FROM stretch ORDER BY set_digest")

    def precision_sums(self, ks: Sequence[int]) -> dict[tuple[Any, str, int], float]:
        """By group, label and k, the sum over cases of the share of offers on the list."""
        sums: defaultdict[tuple[Any, str, int], float] = defaultdict(float)
        for _, rows in groupby(self.rows(), itemgetter(0)):
            hits: defaultdict[tuple[Any, str], Counter[str]] = defaultdict(Counter)
            offered: defaultdict[tuple[Any, str], list[list[str]]] = defaultdict(list)
            for ahead, cases in (orjson.loads(row[1]) for row in rows):
                case_counts: Counter[tuple[Any, str]] = Counter()
                for group, lists, first_is_hit in cases:
                    for label, urls in lists.items():
                        case_counts[group, label] += 1
                        hits[group, label][ahead[0]] -= not first_is_hit
                        offered[group, label] += [urls] if urls else []
                for key, count in case_counts.items():
                    hits[key].update(dict.fromkeys(ahead, count))
            for key, counts in hits.items():
                for k in ks:
                    least = max(nlargest(k, counts.values())[-1], 1)
                    for urls in offered[key]:
                        listed = sum(counts[url] >= least for url in urls[:k])
                        sums[*key, k] += listed / len(urls[:k])
        return sums


def _stretches(session: Session, cohorts: Sequence[Cohort]) -> Iterator[tuple[int, bytes]]:
    """The session's cases, in runs that share a set of URLs and so what lies ahead."""
    order = {url: index for index, url in enumerate(dict.fromkeys(session.urls))}
    distinct = list(order)
    sizes, size = [], 0
    for url in session.urls:
        sizes.append(size := max(size, order[url] + 1))
    digest, digested = 0, 0
    found = PATH.cases(session.urls, session.trails, session.starts, session.past)
    for size, run in groupby(found, lambda case: sizes[case[0]]):
        cases = []
        for place, is_hit, _ in run:
            group, labels = cohorts[session.tags[place]]
            lists = lists_of(session.offers[place], "path")
            scored = {label: lists.get(label) or [] for label in labels.get("path", ())}
            cases.append((group, scored, is_hit(distinct[size])))
        for url in distinct[digested:size]:
            digest ^= _digest(url)
        digested = size
        if size <= _LARGEST_SHARED_SET:
            yield digest, orjson.dumps((distinct[size:], cases))
        else:
            offers = (url for _, scored, _ in cases for urls in scored.values() for url in urls)
            ahead = distinct[size : size + _LARGEST_SHARED_SET]
            ahead += sorted({url for url in offers if order.get(url, 0) >= size + len(ahead)})
            own = _digest(f"{session.user} {session.number} {size}")
            yield own, orjson.dumps((ahead, cases))


@lru_cache(maxsize=1 << 16)
def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
