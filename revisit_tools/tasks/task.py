"""What a task consists of."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeAlias

from revisit_tools.tasks.context import Context, History

# A visit's place in its session, the test of a hit (valid until the next case), and how many URLs
# the answer had to be among, or None if it could be any.
Case: TypeAlias = tuple[int, Callable[[str], bool], int | None]


class Past:
    """A user's finished sessions, as far as they decide what counts as a case."""

    __slots__ = ("start_count", "started")

    def __init__(self) -> None:
        self.started: dict[str, bool] = {}  # every URL visited, and whether it ever began a trail
        self.start_count = 0


Cases: TypeAlias = Callable[[Sequence[str], Sequence[int], Sequence[bool], Past], Iterator[Case]]


@dataclass(frozen=True)
class Task:
    name: str
    question: str
    # Finds the cases of a whole session, given its URLs, trail numbers and start marks.
    cases: Cases
    barred: Callable[[Context], Collection[str]]
    # Offers are made before each trail start is seen, rather than after each visit.
    before_start: bool = False
    # What `recent` offers, latest first, and what breaks ties.
    latest: Callable[[History], Iterator[str]] = History.latest_urls
    recency: Callable[[History], Callable[[str], int]] = attrgetter("last_seen")
