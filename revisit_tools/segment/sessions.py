"""Sessions: runs of a user's visits with no long silence in them."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.record import LONGEST_GAP, Batch, Stream, peek, without_derived
from revisit_tools.stream.times import HOUR, MINUTE

# How often, in the stream's own time, a stage looks for sessions to forget.
SWEEP_EVERY = 12 * HOUR
GAP = 30 * MINUTE


class _Session(Protocol):
    latest: float


S = TypeVar("S", bound=_Session)


def sessionize(stream: Stream, *, gap: float = GAP) -> Iterator[Batch]:
    """Add `session`, which goes up when a user was silent for more than `gap` seconds."""
    if not 0 <= gap <= LONGEST_GAP:
        raise UsageError("--gap can be 24h at most")
    return _number_sessions(without_derived(stream, "session"), gap)


def with_sessions(stream: Stream) -> Iterator[Batch]:
    """The stream, sessionized with the default gap unless it has sessions already."""
    first, batches = peek(stream)
    lacking = first and first.get("session") is None
    yield from _number_sessions(batches, GAP) if lacking else batches


def pop_silent(sessions: dict[str, S], now: float) -> list[S]:
    """Take out the sessions that cannot go on, because they have been silent too long."""
    silent = [user for user, session in sessions.items() if now - session.latest > LONGEST_GAP]
    return [sessions.pop(user) for user in silent]


def _number_sessions(stream: Stream, gap: float) -> Iterator[Batch]:
    users: dict[str, tuple[float, int]] = {}
    never = (float("-inf"), 0)
    for batch in stream:
        for visit in batch:
            user, ts = visit["user"], visit["ts"]
            latest, number = users.get(user, never)
            if ts - latest > gap:
                number += 1
            users[user] = ts, number
            visit["session"] = number
        yield batch
