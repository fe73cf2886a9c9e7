"""The tables that blend keeps and the signals that it reads from them, as data.

A table has a row per key, and a key is up to two cues. A visit is counted in the rows that
`written` names; a signal looks candidates up in the rows that it names.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from revisit_tools.models.blend.cues import Cues
from revisit_tools.segment.columns import Records, record_type
from revisit_tools.tasks.task import Task


@dataclass(frozen=True)
class Table:
    written: tuple[str, ...]  # such as "back2 back1 > url": count url under that key of two cues
    own: bool = True  # kept per user, or else for everyone
    memory: int = 100  # a row forgets over about this many visits
    room: int = 24  # the URLs in a row; the weakest gives way
    fading: float = 1.0  # each key in `written` counts this much of the one before


@dataclass(frozen=True)
class Signal:
    name: str
    reason: str
    table: Table
    read: tuple[str, ...]
    nominates: int  # candidates from the top of each row
    fading: float = 1.0

    @property
    def is_of_activity(self) -> bool:
        """Whether it finds the user's own pages of the activity that they are in."""
        return self.name in ("activity", "near")


def _same_key(name: str, reason: str, key: str, nominates: int, **table: Any) -> Signal:
    return Signal(name, reason, Table((key,), **table), (key,), nominates)


_BACK = tuple(f"back{n}" for n in range(1, 8))
_TRAIL = tuple(f"trail{n}" for n in range(1, 5))
_AROUND_NOW = Table(("hour", "hour_before", "hour_after"), memory=200, room=32, fading=0.7)
_EVERYONE: dict[str, Any] = {"own": False, "memory": 3000, "room": 64}
_PAIRS: dict[str, Any] = {"own": False, "memory": 1000, "room": 32}
_FOLLOWERS = Table(("back1",), **_EVERYONE)
_SOON_AFTER = Table(_BACK[1:], fading=0.8, **_EVERYONE)
_SOON_BEFORE = Table(("url > back1",), **_EVERYONE)

START_SIGNALS = (
    _same_key("habit", "you often start here", "", 20, memory=300, room=64),
    _same_key("lately", "you often start here lately", "", 8, memory=20),
    _same_key("after_start", "often follows your last activity", "previous_start", 6),
    _same_key("after_page", "often follows the last page", "previous_url", 4),
    _same_key("after_host", "often follows the last site", "previous_host", 6),
    _same_key("opening", "usual at this point of a session", "opens_session", 8, memory=50),
    Signal("hour", "usual at this time of day", _AROUND_NOW, ("hour",), 6),
    _same_key("weekday", "usual on this day of the week", "weekday", 2),
    _same_key("popular", "a common start", "opens_session", 4, **_EVERYONE),
    _same_key("all_after_page", "often follows the last page", "previous_url", 2, **_EVERYONE),
)

PAGE_SIGNALS = (
    _same_key("habit", "you often visit it", "", 8, memory=500, room=48),
    Signal("follows", "usually follows this page", Table(("back1",)), ("url",), 8),
    Signal("follows_two", "follows the last two pages", Table(("back2 back1",)), ("back1 url",), 3),
    Signal("led_here", "led to this page", Table(("url > back1",)), ("url",), 3),
    Signal("near", "comes soon after this page", Table(_TRAIL, fading=0.7), ("url",), 6),
    _same_key("activity", "usually part of this activity", "trail_start", 6),
    Signal("host", "often next on this site", Table(("previous_host",), room=32), ("host",), 6),
    _same_key("trending", "much visited lately", "", 6, own=False, memory=150, room=32),
    Signal("all_follows", "usually follows this page", _FOLLOWERS, ("url",), 20),
    Signal("all_later", "comes soon after this page", _SOON_AFTER, ("url",), 12),
)

# These tasks also offer pages that are new to the user, so what others do counts for more.
ONWARD_SIGNALS = (
    *PAGE_SIGNALS,
    _same_key("popular", "much visited", "", 8, **_EVERYONE),
    Signal("all_follows_back", "often follows the page before", _FOLLOWERS, ("back1",), 6),
    Signal(
        "all_follows_two",
        "follows the last two pages",
        Table(("back2 back1",), **_PAIRS),
        ("back1 url",),
        5,
    ),
    Signal("all_led_here", "led to this page", _SOON_BEFORE, ("url",), 3),
    Signal("all_path", "comes soon after these pages", _SOON_AFTER, _BACK[:5], 3, 0.7),
    _same_key("all_activity", "usually part of this activity", "trail_start", 4, **_EVERYONE),
    Signal(
        "all_activity_follows",
        "usually next in this activity",
        Table(("trail_start back1",), **_PAIRS),
        ("trail_start url",),
        3,
    ),
    Signal(
        "all_follows_skip",
        "usually follows this page",
        Table(("back3 back1",), **_PAIRS),
        ("back2 url",),
        3,
    ),
    Signal(
        "all_later_two",
        "comes soon after these pages",
        Table(("back3 back2", "back4 back3"), fading=0.8, **_PAIRS),
        ("back1 url",),
        4,
    ),
)

# A row to write or read, in the form that compiled code takes.
ACCESS = record_type(
    **dict.fromkeys(("table", "own", "cue1", "cue2", "counted", "room"), "i8"),
    **dict.fromkeys(("signal", "nominates", "of_activity"), "i8"),
    **dict.fromkeys(("weight", "keep"), "f4"),
)


def signals_of(task: Task) -> tuple[Signal, ...]:
    if task.before_start:
        return START_SIGNALS
    return PAGE_SIGNALS if task.revisits_only else ONWARD_SIGNALS


@cache
def accesses_of(task: Task) -> tuple[Records, Records]:
    """The rows that a visit writes, and those that a query reads."""
    signals = signals_of(task)
    tables = list({id(signal.table): signal.table for signal in signals}.values())
    numbers = {id(table): number for number, table in enumerate(tables)}

    def access(table: Table, key: str, weight: float, reading: tuple[int, ...] = (0, 0, 0)) -> Any:
        key, _, counted = key.partition(" > ")
        cues = [*map(Cues._fields.index, key.split()), -1, -1][:2]
        row = numbers[id(table)], table.own, *cues, Cues._fields.index(counted or "url"), table.room
        return *row, *reading, weight, 1 - 1 / table.memory

    writes = [
        access(table, key, table.fading**lag)
        for table in tables
        for lag, key in enumerate(table.written)
    ]
    reads = [
        access(
            signal.table, key, signal.fading**lag, (number, signal.nominates, signal.is_of_activity)
        )
        for number, signal in enumerate(signals)
        for lag, key in enumerate(signal.read)
    ]
    return np.array(writes, ACCESS), np.array(reads, ACCESS)
