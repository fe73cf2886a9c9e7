"""All that blend remembers of visits, in arrays that compiled code updates."""

from array import array
from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.blend.cues import (
    KINDS,
    NEWCOMER,
    NONE,
    PERSON,
    VISIT,
    Cues,
    advance,
    cues_of,
)
from revisit_tools.models.blend.hashing import Records, doubled, mix, slot_of
from revisit_tools.models.blend.rows import ENTRY, ROW, count_in, key_of, row_to_write
from revisit_tools.models.blend.signals import accesses_of
from revisit_tools.models.compiling import compiled
from revisit_tools.stream.urls import split_url
from revisit_tools.tasks.context import Context


def _record(**fields: str) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


# What is known of a URL, from everyone.
_PAGE = _record(
    first_ms="i8", last_ms="i8", visits="f4", users="i4", heat="f4", place="i4",
    host="i4", path="i4", folder="i4", depth="i2", has_query="i2",
)  # fmt: skip
# What is known of a URL from one user. The `earlier` counts are of finished sessions.
_OWN = _record(
    key="i8", first_ms="i8", last_ms="i8", start_ms="i8", visit="i4", start="i4", session="i4",
    trail="i4", earlier_visits="i4", earlier_starts="i4", earlier_sessions="i4", visits="i4",
    starts="i4", dwell_ms="i4", kind="i2", was_frozen="i2",
)  # fmt: skip
OWN_USED, LAST_MS, LAST_USER = 2, 3, 4
_LARGEST_TRAIL = 2**31 - 1
HEAT_FADES_MS = 6 * 3600 * 1000


class Arrays(NamedTuple):
    rows: Records
    entries: Records
    own: Records
    pages: Records
    people: Records  # the first is a copy of whoever was seen last, as they are now
    used: Any  # rows, entries and own records, the last time that was learnt, and the last user


class Memory:
    """Visits wait until something is asked: a call into compiled code costs as much as a visit."""

    def __init__(self, task: str) -> None:
        self._writes, self.reads = accesses_of(task)
        self._starts_only = task == "start"
        self._entries_a_visit = int(self._writes["room"].sum()) + len(self._writes)
        self.ids: dict[str, int] = {}
        self.urls: list[str] = []
        self._users: dict[str, int] = {}
        self._places: dict[str, int] = {}  # of hosts, paths and folders
        empty = (np.zeros(1, record) for record in (ROW, ENTRY, _OWN, _PAGE, PERSON))
        # A plain tuple crosses into compiled code several times faster than a named one.
        self._arrays = (*empty, np.zeros(5, np.int64))
        self._waiting = array("q")  # of VISIT
        self._visits_of_room = 0

    def remember(self, context: Context, frozen: bool) -> None:
        visit, trail, ids = context.visit, context.trail, self.ids
        user = self._user_of(context)
        self._waiting.extend(
            (
                user,
                ids[context.url] if context.url in ids else self._new_page(context.url),
                int(context.ts * 1000),
                len(context.session) - 1,
                KINDS[visit.get("transition")],
                visit["start"],
                visit["trail"] & _LARGEST_TRAIL,
                len(trail) - 1,
                ids[trail[0]],
                frozen,
            )
        )

    def await_start(self, context: Context) -> None:
        """Suppose a visit that starts a trail, and of which nothing else is known."""
        user, ms, step = self._user_of(context), int(context.ts * 1000), len(context.session)
        self._waiting.extend((user, NONE, ms, step, NONE, True, NONE, 0, NONE, False))

    def arrays(self) -> tuple[Any, ...]:
        """As `Arrays` has them, brought up to date."""
        if self._waiting:
            _remember(self._arrays, self._writes, self._waiting, self._starts_only)
            del self._waiting[:]
        return self._arrays

    def _user_of(self, context: Context) -> int:
        if not self._visits_of_room:
            self._make_room()
        self._visits_of_room -= 1
        user = self._users.get(context.user)
        if user is None:
            user = self._users[context.user] = len(self._users) + 1
            self._arrays[4][user] = NEWCOMER
        return user

    def _new_page(self, url: str) -> int:
        url_id = self.ids[url] = len(self.urls)
        host, rest = split_url(url)
        path, _, query = rest.partition("?")
        path, places = path.rstrip("/"), self._places
        names = host, host + path, host + path.rpartition("/")[0]
        ids = [places.setdefault(name, len(places)) for name in names]
        self._arrays[3][url_id] = (0, 0, 0, 0, 0, NONE, *ids, min(path.count("/"), 9), bool(query))
        self.urls.append(url)
        return url_id

    def _make_room(self) -> None:
        """For the most that the next few visits could take, so that compiled code need not."""
        rows, entries, own, pages, people, used = self.arrays()
        visits = self._visits_of_room = min(1 + len(self.urls) // 8, 256)
        while used[0] + visits * len(self._writes) > 0.7 * len(rows):
            rows = doubled(rows)
        while used[OWN_USED] + visits > 0.7 * len(own):
            own = doubled(own)
        entries = _at_least(entries, int(used[1]) + visits * self._entries_a_visit)
        pages = _at_least(pages, len(self.urls) + visits)
        people = _at_least(people, len(self._users) + visits + 1)
        self._arrays = rows, entries, own, pages, people, used


def _at_least(records: Records, size: int) -> Records:
    if size <= len(records):
        return records
    larger = np.empty(size + size // 2, records.dtype)
    larger.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return larger


@compiled
def own_record(own: Records, user: int, url: int) -> Any:
    """The user's record of the URL; all zeros if they have not been there."""
    return own[slot_of(own, mix(user + 1, url))]


@compiled
def _remember(plain_arrays: Any, writes: Records, waiting: Any, starts_only: bool) -> None:
    arrays = Arrays(*plain_arrays)
    for visit in np.frombuffer(waiting, VISIT):
        arrays.people[0], arrays.used[LAST_USER] = arrays.people[visit.user], visit.user
        if visit.url == NONE:
            advance(arrays.people[0], visit, NONE)
            continue
        advance(arrays.people[0], visit, arrays.pages[visit.url].host)
        arrays.people[visit.user] = arrays.people[0]
        cues, frozen = cues_of(arrays.people[0], visit.user), visit.frozen > 0
        _note_visit(arrays, cues, frozen)
        is_repeat = cues.step > 0 and cues.url == cues.previous_url
        if not (cues.is_start if starts_only else not is_repeat):
            continue
        for access in writes:
            key, counted = key_of(access, cues), cues[access.counted]
            if key and counted != NONE and (access.own or not frozen):
                draft = cues.sessions if frozen else 0
                row = row_to_write(arrays.rows, arrays.entries, arrays.used, key, draft)
                count_in(row, arrays.entries, arrays.used, access, counted, cues.ms // 1000)


@compiled
def _note_visit(arrays: Arrays, cues: Cues, frozen: bool) -> None:
    own, page = own_record(arrays.own, cues.user, cues.url), arrays.pages[cues.url]
    if not frozen:
        page.first_ms = page.first_ms if page.visits else cues.ms
        page.heat = 1 + page.heat * np.exp(min(page.last_ms - cues.ms, 0) / HEAT_FADES_MS)
        page.last_ms = arrays.used[LAST_MS] = cues.ms
        page.visits += 1
        page.users += not own.key
    if not own.key:
        own.key, own.first_ms = mix(cues.user + 1, cues.url), cues.ms
        arrays.used[OWN_USED] += 1
    if cues.step > 0:
        own_record(arrays.own, cues.user, cues.previous_url).dwell_ms = min(cues.gap_ms, 1 << 30)
    _note_own_visit(own, cues, frozen)


@compiled
def _note_own_visit(own: Any, cues: Cues, frozen: bool) -> None:
    if own.session != cues.sessions:
        if not own.was_frozen:
            own.earlier_visits += own.visits
            own.earlier_starts += own.starts
            own.earlier_sessions += own.visits > 0
        own.session, own.visits, own.starts, own.was_frozen = cues.sessions, 0, 0, frozen
    own.visits += 1
    own.last_ms, own.visit, own.trail, own.kind = cues.ms, cues.visits + 1, cues.trail, cues.kind
    if cues.is_start:
        own.starts += 1
        own.start_ms, own.start = cues.ms, cues.starts + 1
