"""Models that add to rows of counts, and offer the best URLs of one row."""

import sys
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from math import exp, inf, log, log1p
from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.engine import heaps
from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.history import Seen, is_barred
from revisit_tools.models.engine.loop import LARGEST_TIE, Rules, replay_loop, tie_floor
from revisit_tools.models.engine.predictor import Feed, Predictor
from revisit_tools.models.engine.tables import Rows, Table, claim, find, grown, mixed
from revisit_tools.segment.columns import NONE, Bools, Floats, Ints, Records, paired, record_type

ONE_ROW = 0  # for a model that has no others

# `when` is twice the place of its visit in the batch, plus 1 unless it comes before the visit.
ADDITION = record_type(when="i8", row="i8", url="i8", amount="f8", part="i8")
_PART = record_type(key="i8", score="f8", is_begun="?")


class Count(NamedTuple):
    """At each visit `where` this holds, add `amount` to C(row, url), unless either is NONE.

    With a `part`, each part is counted by itself, and C(row, url) is the largest of them.
    """

    row: Ints | int
    url: Ints
    amount: Floats | float = 1.0
    where: Bools | bool = True
    part: Ints | int = 0


class Rule(NamedTuple):
    """What a model counts at the visits of a batch, and the row that it ranks by at each."""

    counts: list[Count]
    ranks_by: Ints | int


class Decay(NamedTuple):
    """Before each visit `where` this holds, all of its owner's counts lose `step` as logarithms."""

    where: Bools
    step: float = 0.0
    horizon: float = inf  # a count that has lost this much is forgotten


class _State(NamedTuple):
    heaps: heaps.Heaps
    parts: Rows
    # Shrinking every old count would take time and end in underflow. New counts are made larger
    # instead, by this logarithm for each owner.
    boosts: Floats
    logarithmic: bool
    decay: Decay
    owners: Ints
    ranks_by: Ints
    additions: Records
    added: Ints  # one number: how many of the additions have been made
    boost_at: Floats
    frontier: Ints


@jitable
def _begin_trail(state: _State, visit: Any, at: int) -> None:
    _add_until(state, visit, at, 2 * at)
    if state.decay.where[at]:
        state.boosts[state.owners[at]] += state.decay.step


@jitable
def _observe(state: _State, seen: Seen, rules: Rules, visit: Any, at: int) -> None:
    _add_until(state, visit, at, 2 * at + 1)


@jitable
def _add_until(state: _State, visit: Any, at: int, when: int) -> None:
    while state.additions[state.added[0]]["when"] <= when:
        addition, boost = state.additions[state.added[0]], state.boosts[state.owners[at]]
        state.added[0] += 1
        row = claim(state.heaps.rows, addition["row"])
        blank = -inf if state.logarithmic else 0.0
        place = heaps.place_of(state.heaps, row, addition["url"], blank)
        nodes = state.heaps.nodes.records[heaps.span_of(state.heaps, row)]
        score = nodes[place]["score"]
        if addition["part"]:
            part = state.parts.records[claim(state.parts, addition["part"])]
            score = part["score"] if part["is_begun"] else blank
            score = _plus(score, addition["amount"], boost, state.logarithmic)
            part["score"], part["is_begun"] = score, True
        else:
            score = _plus(score, addition["amount"], boost, state.logarithmic)
        if score > nodes[place]["score"]:
            heaps.raise_to(state.heaps, nodes, place, score, int(visit["line"]))


@jitable
def _plus(score: float, amount: float, boost: float, logarithmic: bool) -> float:
    if not logarithmic:
        return score + amount
    added = boost + log(amount)
    return added + log1p(exp(score - added))


@jitable
def _propose(state: _State, seen: Seen, rules: Rules, visit: Any, at: int, best: Records) -> int:
    row = find(state.heaps.rows, state.ranks_by[at])
    nodes = state.heaps.nodes.records[heaps.span_of(state.heaps, row)]
    state.boost_at[at] = boost = state.boosts[state.owners[at]]
    frontier, count, floor = state.frontier, 0, boost - state.decay.horizon
    frontier[0], frontier[1] = min(len(nodes), 1), 0
    while frontier[0] and count < rules.k + LARGEST_TIE and nodes[frontier[1]]["score"] >= floor:
        node = heaps.next_best(state.heaps.members.records, nodes, frontier)
        if not is_barred(seen, rules.barred, visit["user"], node["url"]):
            best[count]["url"], best[count]["score"] = node["url"], node["score"]
            count += 1
            if count == rules.k:
                floor = tie_floor(node["score"], rules.logarithmic)
    return count


class Counting(Predictor):
    """A subclass only states its `rule`. The counts are per user or shared, as the scope says."""

    loop = replay_loop(_begin_trail, _observe, _propose)
    needs_every_visit = False

    _boosts = _boost_at = np.zeros(0)

    @abstractmethod
    def rule(self, feed: Feed) -> Rule: ...

    def decay(self, visits: Records) -> Decay:
        return Decay(np.zeros(len(visits), np.bool_))

    def scheduled(self, additions: Records, visits: Records) -> Records:
        """The additions that are made during this batch, in order."""
        return additions

    def stretches(self, feed: Feed) -> Iterator[tuple[Any, int]]:
        visits, (counts, ranks_by) = feed.visits, self.rule(feed)
        owners = visits["user"] * (self.scope == "user")
        additions = self.scheduled(_additions(counts, owners, self.is_learnt(visits)), visits)
        ending = np.full(1, 2 * len(visits), ADDITION)
        self._boosts, self._boost_at = grown(self._boosts, feed.users), np.zeros(len(visits))
        rows, parts = self._tables
        state = _State(
            rows.with_room(len(additions)),
            parts.with_room(int(np.count_nonzero(additions["part"]))),
            self._boosts,
            self.logarithmic,
            self.decay(visits),
            owners,
            paired(owners, np.asarray(ranks_by)),
            np.concatenate([additions, ending], dtype=ADDITION),
            np.zeros(1, np.int64),
            self._boost_at,
            np.empty(len(feed.urls) + 2, np.int64),
        )
        yield state, len(visits)

    def shown(self, offers: Records, places: Ints) -> Floats:
        if not self.logarithmic:
            return super().shown(offers, places)
        counts = np.exp(offers["score"] - self._boost_at[places])
        return np.asarray(np.maximum(counts, sys.float_info.min))

    @cached_property
    def _tables(self) -> tuple[heaps.HeapTables, Table]:
        return heaps.HeapTables(), Table(_PART)


def _additions(counts: list[Count], owners: Ints, is_learnt: Bools) -> Records:
    table = np.zeros((len(owners), len(counts)), ADDITION)
    is_made = np.zeros(table.shape, np.bool_)
    for column, made, count in zip(table.T, is_made.T, counts, strict=True):
        column["when"] = 2 * np.arange(len(owners)) + 1
        column["row"], column["url"] = paired(owners, np.asarray(count.row)), count.url
        column["amount"] = count.amount
        if np.ndim(count.part):
            column["part"] = mixed(mixed(column["row"], count.url), count.part) | 1
        made[:] = is_learnt & count.where & (count.row != NONE) & (count.url != NONE)
    return table[is_made]
