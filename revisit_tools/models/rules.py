"""Association rules, which SmartFavourites (3.3.3) tried and found wanting."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from revisit_tools.models.context import Context
from revisit_tools.models.leaderboard import Leaderboard
from revisit_tools.models.model import Model, Scores

# A set of n URLs has n³ rules, so a longer trail or session is cut into sets of this many visits.
_LONGEST_SET = 50


class _LeftSide:
    """The rules with one left side."""

    __slots__ = ("counts", "holders", "read", "total")

    def __init__(self, holders: list[dict[str, None]]) -> None:
        self.holders = holders  # the sets that hold its rarest URL
        self.read = self.total = 0
        self.counts = Leaderboard()


class RuleBook:
    """Rules over a growing list of sets. A left side is mined only when it is asked about."""

    def __init__(self, support: int) -> None:
        self._support = support
        self._holders: defaultdict[str, list[dict[str, None]]] = defaultdict(list)
        self._sides: dict[frozenset[str], _LeftSide] = {}
        self.size = 0

    def add(self, urls: Iterable[str]) -> None:
        members = dict.fromkeys(urls)
        for url in members:
            self._holders[url].append(members)
        self.size += 1

    def is_frequent(self, url: str) -> bool:
        return len(self._holders.get(url, ())) >= self._support

    def confidences(self, a: str, b: str, count: int) -> dict[str, float]:
        """At least the `count` most confident rules {a, b} → URL. The two may be the same."""
        side = self._sides.get(key := frozenset((a, b)))
        if side is None:
            side = self._sides[key] = _LeftSide(min(self._holders[a], self._holders[b], key=len))
        for members in side.holders[side.read :]:
            if a in members and b in members:
                side.total += 1
                for url in members:
                    if url not in key:
                        side.counts.add(url)
        side.read = len(side.holders)
        best = side.counts.best(count)
        return {url: n / side.total for url, n in best.items() if n >= self._support}


@dataclass(eq=False)
class _Rules(Model):
    reason = "usually goes with the pages just seen"

    support: int = 2

    def __post_init__(self) -> None:
        self._book = RuleBook(self.support)
        # By user, the sequences that have grown since they were last mined, and from where.
        self._unmined: dict[str, dict[int, tuple[list[str], int]]] = {}
        self._asked: tuple[int, int, list[str]] = (0, 0, [])
        self._answer: dict[str, float] = {}

    @abstractmethod
    def sequence(self, context: Context) -> list[str]:
        """The URLs that make up the current set."""

    def observe(self, context: Context) -> None:
        if sequence := self.sequence(context):
            growing = self._unmined.setdefault(context.user, {})
            number = 0 if self.task == "start" else context.visit["trail"]
            growing.setdefault(number, (sequence, len(sequence) - 1))

    def mine(self, user: str) -> None:
        for sequence, begin in self._unmined.pop(user, {}).values():
            for cut in range(begin, len(sequence), _LONGEST_SET):
                self._book.add(sequence[cut : cut + _LONGEST_SET])

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores:
        sequence, count = self.sequence(context), k + max(len(barred), 2)
        piece = sequence[(len(sequence) - 1) // _LONGEST_SET * _LONGEST_SET :]
        current = list(filter(self._book.is_frequent, dict.fromkeys(piece)))
        # The set is usually the last one plus a URL, and then only that URL's rules are new.
        done = self._asked[2]
        if self._asked != (self._book.size, count, current[: len(done)]):
            done, self._answer = [], {}
        for place in range(len(done), len(current)):
            for other in current[: place + 1]:
                for url, confidence in self._book.confidences(other, current[place], count).items():
                    self._answer[url] = max(confidence, self._answer.get(url, 0))
        self._asked = (self._book.size, count, current)
        return self._answer


class StartRules(_Rules):
    """Association rules over the starts of past sessions.

    A URL's score is the confidence of the best rule whose left side, of one or two URLs, is among
    this session's starts, and that held in at least `support` sessions.
    """

    task = "start"

    def sequence(self, context: Context) -> list[str]:
        return context.session_starts

    def begin_trail(self, context: Context) -> None:
        if not context.session:
            self.mine(context.user)


class PageRules(_Rules):
    """Association rules over the URLs of past trails.

    As for starts. A trail is past once the user begins another.
    """

    task = "page"

    def sequence(self, context: Context) -> list[str]:
        return context.trail

    def begin_trail(self, context: Context) -> None:
        self.mine(context.user)
