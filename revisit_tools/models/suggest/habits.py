"""Which URLs a person wants to be shown, judged by what they do."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from revisit_tools.segment.columns import NONE, Records, paired, record_type
from revisit_tools.stream.times import ANOTHER_DAY
from revisit_tools.stream.url_words import is_search, is_unsafe

DAYS_OF_A_HABIT = 2

_ON_PURPOSE = ("typed", "bookmark")
_NOT_CHOSEN = ("search", "reload", "back")

# A URL's `Habit` just after a visit, and whether that visit was one to wish for a link to.
_VERDICT = record_type(days="i8", days_started="i8", is_wanted="?")
_NO_HABIT = 0, -inf, 0, -inf


class Habit(NamedTuple):
    """On how many days a user chose a URL, and began a trail there. These may also be columns."""

    days: Any
    days_started: Any

    @property
    def is_activity(self) -> Any:
        return (self.days >= DAYS_OF_A_HABIT) & (self.days_started > 0)

    @property
    def is_page(self) -> Any:
        """One that is mostly a start is shown as an activity only."""
        is_seldom_a_start = (self.days_started < DAYS_OF_A_HABIT) | (
            2 * self.days_started < self.days
        )
        return (self.days >= DAYS_OF_A_HABIT) & is_seldom_a_start


class Habits:
    def __init__(self) -> None:
        # By user and URL, the two counts of a `Habit`, each with the time when it last went up.
        self._habits: dict[int, tuple[int, float, int, float]] = {}
        self._latest_urls: dict[int, int] = {}  # by user
        self._words: dict[int, tuple[bool, bool]] = {}  # by URL: if it is unsafe, and like a search

    def of(self, user: int, url: int) -> Habit:
        (key,) = paired(np.array([user]), np.array([url])).tolist()
        return Habit(*self._habits.get(key, _NO_HABIT)[::2])

    def follow(self, visits: Records, transitions: list[str | None], urls: list[str]) -> Records:
        """A verdict for each visit."""
        verdicts, keys = [], paired(visits["user"], visits["url"]).tolist()
        columns = visits[["ts", "user", "url", "opens", "start"]].tolist()
        for key, how, (ts, user, url, opens, start) in zip(keys, transitions, columns, strict=True):
            days, counted_at, days_started, start_counted_at = self._habits.get(key, _NO_HABIT)
            is_on_it = url == self._latest_urls.get(user) and not (opens and how in _ON_PURPOSE)
            is_chosen, is_new_day = how not in _NOT_CHOSEN, ts - counted_at > ANOTHER_DAY
            if is_chosen and is_new_day and days:
                is_chosen = self._may_be_a_habit(url, urls, how in _ON_PURPOSE if how else start)
            if url != NONE:  # which is only a question
                self._latest_urls[user] = url
            if url != NONE and is_chosen:
                if is_new_day:
                    days, counted_at = days + 1, ts
                if start and ts - start_counted_at > ANOTHER_DAY:
                    days_started, start_counted_at = days_started + 1, ts
                self._habits[key] = days, counted_at, days_started, start_counted_at
            verdicts.append((days, days_started, is_chosen and not is_on_it))
        return np.array(verdicts, _VERDICT)

    def _may_be_a_habit(self, url: int, urls: list[str], on_purpose: bool) -> bool:
        """A saved search is one. The same words put into a search box twice are not."""
        if url not in self._words:
            self._words[url] = is_unsafe(urls[url]), is_search(urls[url])
        unsafe, like_a_search = self._words[url]
        return not unsafe and (on_purpose or not like_a_search)
