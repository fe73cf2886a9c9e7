"""Columns that look back within a session, across batches."""

from typing import Any

import numpy as np

from revisit_tools.models.engine.predictor import Feed
from revisit_tools.segment.columns import NONE, Ints

Notes = list[dict[Any, Any]]


class SessionNotes:
    """A dict for each session in progress. Each feed must be shown to it exactly once."""

    def __init__(self) -> None:
        self._by_user: dict[int, dict[Any, Any]] = {}

    def of(self, feed: Feed) -> Notes:
        """For each visit, that of its session."""
        by_user, notes = self._by_user, []
        for user, opens in zip(*(feed.visits[f].tolist() for f in ("user", "opens")), strict=True):
            if opens:
                by_user[user] = {}
            notes.append(by_user[user])
        for user in feed.silent:
            by_user.pop(user, None)
        return notes

    def earlier(self, feed: Feed, groups: Ints, steps: int) -> Ints:
        """At [d − 1], the URL of the visit d steps before each in the same group, or NONE."""
        blank = (NONE,) * steps
        urls: list[int] = []
        for notes, group, url in zip(
            self.of(feed), groups.tolist(), feed.visits["url"].tolist(), strict=True
        ):
            urls += (before := notes.get(group, blank))
            notes[group] = (url, *before[:-1])
        return np.array(urls, np.int64).reshape(-1, steps).T

    def first(self, feed: Feed, groups: Ints) -> Ints:
        """The URL of the first visit in each visit's group."""
        urls = map(dict.setdefault, self.of(feed), groups.tolist(), feed.visits["url"].tolist())
        return np.fromiter(urls, np.int64)

    def times(self, feed: Feed, keys: Ints) -> Ints:
        """How often each visit's key has come so far, this time included."""
        counts = []
        for notes, key in zip(self.of(feed), keys.tolist(), strict=True):
            notes[key] = count = notes.get(key, 0) + 1
            counts.append(count)
        return np.array(counts, np.int64)
