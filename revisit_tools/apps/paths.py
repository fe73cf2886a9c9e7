"""Runs of pages that were walked more than once (SmartFavourites, 3.3.2)."""

from array import array
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.evaluate.sessions import whole_sessions
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.record import Record, Stream
from revisit_tools.stream.urls import split_url

Ints = NDArray[np.int64]

LONGEST_PATH = 100
_USUAL_LENGTH = 3
_END = 0  # of a trail; no URL has this id


def paths(
    stream: Stream,
    *,
    longest: bool = False,
    length: int | None = None,
    source: str | None = None,
    through: str | None = None,
    target: str | None = None,
    top: int = 20,
) -> list[Record]:
    """The `top` most travelled paths of `length` pages, or else the `longest` that repeat.

    A path is a run of a trail's visits, reloads aside. It may have to begin at `source`, pass
    `through` a page and end at `target`; given both ends, it may have any length.
    """
    if not 2 <= (length or 2) <= LONGEST_PATH:
        raise UsageError(f"--length must be from 2 to {LONGEST_PATH}")
    if length is None and not longest and not (source and target):
        length = _USUAL_LENGTH
    walks = _Walks(stream)
    begins, ends = walks.marks(source), walks.marks(target)
    passed = np.cumsum(walks.marks(through))
    found: list[Record] = []
    for level, longer in pairwise(_levels(walks.pages, length or LONGEST_PATH)):
        if length in (None, level.length):
            first, last = level.places, level.places + level.length - 1
            wanted = begins[first] & ends[last]
            if through:
                wanted &= passed[last - 1] > passed[first]
            if longest and not (source or target):
                # Somewhere it must stand alone, and not as part of a longer repeat.
                wanted &= ~np.isin(first, longer.places) & ~np.isin(first - 1, longer.places)
            found += walks.commonest(level, wanted, top)
    order = ("length", "count") if longest else ("count",)
    return sorted(found, key=lambda path: [-path[field] for field in order])[:top]


class _Level(NamedTuple):
    """Every place where a repeated run of one length begins. Equal runs have equal labels."""

    length: int
    places: Ints
    labels: Ints


def _levels(pages: Ints, longest: int) -> Iterator[_Level]:
    """Only a run that repeats can grow into a longer one that does. The last level is empty."""
    places = np.flatnonzero(pages != _END)
    labels = pages[places]
    for length in range(2, longest + 1):
        following = pages[places + length - 1]
        keys = (labels * len(pages) + following)[following != _END]
        places = places[following != _END]
        _, first, labels = np.unique(keys, return_index=True, return_inverse=True)
        # A run that only overlaps itself, as in A B A B A, was not walked twice.
        repeats = np.isin(labels, labels[places - places[first[labels]] >= length])
        places, labels = places[repeats], labels[repeats]
        if not len(places):
            break
        yield _Level(length, places, labels)
    yield _Level(0, places[:0], labels[:0])


class _Walks:
    """All trails in one array of URL ids."""

    def __init__(self, stream: Stream) -> None:
        ids: dict[str, int] = {}
        users: dict[str, int] = {}
        pages, walkers = array("q"), array("i")
        for session in whole_sessions(with_trails(stream)):
            trails: dict[int, list[int]] = {}
            for trail, url in zip(session.trails, session.urls, strict=True):
                trails.setdefault(trail, []).append(ids.setdefault(url, len(ids) + 1))
            for walk in trails.values():
                pages.extend([*(page for page, _ in groupby(walk)), _END])
            walkers.extend(
                [users.setdefault(session.user, len(users))] * (len(pages) - len(walkers))
            )
        if not ids:
            raise DataError("there are no visits to find paths in; did an earlier stage fail?")
        self.pages: Ints = np.frombuffer(pages, np.int64)
        self._users, self._urls = np.frombuffer(walkers, np.int32), ["", *ids]

    def marks(self, url: str | None) -> NDArray[np.bool_]:
        """Where the page was visited. It may be given by its path; None is any page."""
        same = np.array([url in (None, each, split_url(each)[1]) for each in self._urls])
        if not same[1:].any():
            raise DataError(
                f"nobody visited {url}; spell it as in the visits, like {self._urls[1]}"
            )
        return np.asarray(same[self.pages])

    def commonest(self, level: _Level, wanted: NDArray[np.bool_], top: int) -> Iterator[Record]:
        labels, counts = np.unique(level.labels[wanted]), np.bincount(level.labels)
        for label in labels[np.argsort(-counts[labels], kind="stable")[:top]]:
            places = level.places[level.labels == label]
            yield {
                "count": len(places),
                "users": len(np.unique(self._users[places])),
                "length": level.length,
                "path": [self._urls[page] for page in self.pages[places[0] :][: level.length]],
            }
