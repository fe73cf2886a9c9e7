"""Sessions: runs of a user's visits with no long silence. Where one ends is decided only here."""

from array import array
from itertools import repeat
from math import inf
from typing import NamedTuple

from revisit_tools.stream.batch import Batch
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.numbering import Numbering
from revisit_tools.stream.streams import Stream, Visits, without_derived
from revisit_tools.stream.times import DAY, HOUR, MINUTE

GAP = 30 * MINUTE
# No session outlasts this silence, which is what lets every stage forget old ones.
LONGEST_GAP = DAY
SURELY_OVER = LONGEST_GAP + 1  # after a silence this long, however the times are rounded

_SWEEP_EVERY = 6 * HOUR  # of the stream's own time


class Places(NamedTuple):
    """Where the visits of a batch stand."""

    users: list[int]  # as ids
    nths: list[int]  # which of its user's sessions each is in, from 1
    opens: list[bool]  # whether it is that session's first
    silent: list[int]  # users whose session cannot go on after this batch, and may be forgotten


class Sessions:
    """Follows each user's session. Without a `gap`, a stream's own sessions are kept."""

    def __init__(self, gap: float | None = None) -> None:
        if gap is not None and not 0 <= gap <= LONGEST_GAP:
            raise UsageError("--gap can be 24h at most")
        self.users = Numbering()
        self._gap, self._are_given = gap, None if gap is None else False
        self._latest, self._numbers, self._counts = array("d"), array("q"), array("i")
        self._open: set[int] = set()
        self._next_sweep = -inf

    def place(self, batch: Batch) -> Places:
        """Follow the visits, and add `session` to them unless they have it."""
        if not batch:
            return Places([], [], [], [])
        if self._are_given is None:
            self._are_given = batch.has("session")
        users, times = self.users.ids_of(batch.column("user")), batch.column("ts")
        latest, numbers, counts = self._latest, self._numbers, self._counts
        newcomers = len(self.users) - len(latest)
        latest.extend([-inf] * newcomers)
        numbers.extend([0] * newcomers)
        counts.extend([0] * newcomers)
        given = batch.column("session") if self._are_given else repeat(0)
        gap = LONGEST_GAP if self._are_given else self._own_gap
        nths, opens = list[int](), [False] * len(users)
        for user, ts, number in zip(users, times, given, strict=False):
            if ts - latest[user] > gap or number != numbers[user]:
                counts[user] += 1
                numbers[user], opens[len(nths)] = number, True
                self._open.add(user)
            latest[user] = ts
            nths.append(counts[user])
        if not self._are_given:
            batch.add("session", nths)
        return Places(users, nths, opens, self._sweep(times[-1]))

    def at(self, user: int, ts: float) -> tuple[int, bool]:
        """Which session of the user's a visit at that time would be in, and if it would open it."""
        opens = ts - self._latest[user] > self._own_gap
        return self._counts[user] + opens, opens

    @property
    def _own_gap(self) -> float:
        return GAP if self._gap is None else self._gap

    def _sweep(self, now: float) -> list[int]:
        if now < self._next_sweep:
            return []
        self._next_sweep, latest = now + _SWEEP_EVERY, self._latest
        oldest = now - SURELY_OVER
        silent = [user for user in self._open if latest[user] < oldest]
        self._open.difference_update(silent)
        return silent


def sessionize(stream: Visits, *, gap: float = GAP) -> Stream:
    """Add `session`, which goes up when a user was silent for more than `gap` seconds."""
    sessions = Sessions(gap)

    def numbered(batch: Batch) -> Batch:
        sessions.place(batch)
        return batch

    return Stream(map(numbered, without_derived(stream, "session")))
