"""A fitted model, and an exact search for its best URLs that looks at few of them.

With base(b) = Σ_t λ_t·μ_t / (n_t(b) + μ_t), a path of m URLs gives

    score(b) = ln P(b) + m·ln base(b) + Σ_a ln P(a) + Σ_a lift(a, b)
    lift(a, b) = ln(1 + Σ_t λ_t·c_t(a, b) / (n_t(b) + μ_t) / (P(a)·base(b)))

and a lift is 0 for a pair that never occurred. URLs are taken in blocks; a block is skipped when
the largest value that each term has in it could not reach the best scores so far.
"""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.compiling import compiled
from revisit_tools.models.nb.counts import (
    DAY_BITS,
    DAY_MASK,
    PATH_LENGTH,
    ROW_SHIFT,
    URL_MASK,
    Ints,
)
from revisit_tools.models.nb.stages import Floats, Stages
from revisit_tools.models.ranking import LARGEST_TIE, TIE

_BLOCK = 32


class _Terms(NamedTuple):
    keys: Ints
    counts: NDArray[np.int32]
    stage_of_day: Ints
    scale: Floats  # λ_t / (n_t(b) + μ_t) / base(b), at [b, t]
    shares: Floats  # P(a)
    log_prior: Floats
    log_base: Floats
    ceilings: Floats  # the largest ln P(b) + m·ln base(b), at [m, block]; NaN until needed


class _Lifts(NamedTuple):
    """The rows that were asked for so far. A night's visits need few of them."""

    spans: Ints  # each row's first and last block entry; -1 until needed
    used: Ints  # block entries, and lifts
    block: NDArray[np.int32]
    largest: Floats
    first_lift: Ints
    url: NDArray[np.int32]
    lift: Floats


class Fit:
    def __init__(self, stages: Stages, weights: list[float] | Floats) -> None:
        live = np.asarray(weights, float) * (stages.visits > 0)
        live /= live.sum() or 1
        # An empty stage weighs 0, so any divisor but 0 will do for it.
        smoothed = stages.n + np.where(live > 0, stages.mu, 1)
        base = np.maximum((live * stages.mu / smoothed).sum(axis=1), np.finfo(float).tiny)
        with np.errstate(divide="ignore"):
            log_prior = np.log(stages.n @ (live / np.maximum(stages.visits, 1)))
        pairs, size = stages.counts.pairs, len(base)
        self._urls, room = stages.counts.urls, len(pairs.keys) + 1
        self._terms = tuple(
            _Terms(
                pairs.keys,
                pairs.counts,
                np.where(np.append(live, 0)[stages.of_day] > 0, stages.of_day, -1),
                live / smoothed / base[:, None],
                stages.shares,
                log_prior,
                np.log(base),
                np.full((PATH_LENGTH + 1, size // _BLOCK + 1), np.nan),
            )
        )
        self._lifts = tuple(
            _Lifts(
                np.full((size, 2), -1),
                np.zeros(2, np.int64),
                np.empty(room, np.int32),
                np.empty(room),
                np.empty(room, np.int64),
                np.empty(room, np.int32),
                np.empty(room),
            )
        )
        self._barred = np.zeros(size, np.bool_)

    def best(self, path: "array[int]", barred: "array[int]", k: int) -> dict[str, float]:
        """The scores of the best `k` URLs, and of those that tie with them."""
        room = min(k, len(self._barred)) + LARGEST_TIE
        ids, scores = np.empty(room, np.int64), np.empty(room)
        # Plain tuples cross into compiled code several times faster than named ones.
        found = _best(self._terms, self._lifts, path, barred, self._barred, ids, scores)
        urls = map(self._urls.__getitem__, ids[:found].tolist())
        return dict(zip(urls, scores[:found].tolist(), strict=True))


@compiled
def _best(
    plain_terms: tuple,  # type: ignore[type-arg]
    plain_lifts: tuple,  # type: ignore[type-arg]
    path: "array[int]",
    barred: "array[int]",
    is_barred: NDArray[np.bool_],
    ids: Ints,
    scores: Floats,
) -> int:
    terms, lifts = _Terms(*plain_terms), _Lifts(*plain_lifts)
    size, k = len(terms.shares), len(ids) - LARGEST_TIE
    known = [a for a in path if a < size and terms.shares[a] > 0]
    bounds = _ceilings(terms, len(known)).copy()
    constant = 0.0
    for a in known:
        constant += np.log(terms.shares[a])
        if lifts.spans[a, 0] < 0:
            _add_row(terms, lifts, a)
        for entry in range(lifts.spans[a, 0], lifts.spans[a, 1]):
            bounds[lifts.block[entry]] += lifts.largest[entry]
    for b in barred:
        if b < size:
            is_barred[b] = True

    found, floor, totals = 0, -np.inf, np.empty(_BLOCK)
    # The likeliest block goes first, to raise the floor for the rest.
    likeliest = int(np.argmax(bounds))
    for turn in range(-1, len(bounds)):
        block = likeliest if turn < 0 else turn
        if turn == likeliest or not bounds[block] > floor:
            continue
        _sum_lifts(lifts, known, block, totals)
        for b in range(block * _BLOCK, min((block + 1) * _BLOCK, size)):
            score = terms.log_prior[b] + len(known) * terms.log_base[b] + totals[b % _BLOCK]
            if score > floor and not is_barred[b]:
                found = _keep(ids, scores, found, b, score)
                if found >= k:
                    floor = scores[k - 1] - 2 * TIE
                while scores[found - 1] < floor:
                    found -= 1
                if found == len(ids):
                    floor = scores[-1]

    for b in barred:
        if b < size:
            is_barred[b] = False
    for place in range(found):
        scores[place] += constant
    return found


@compiled
def _ceilings(terms: _Terms, m: int) -> Floats:
    ceilings: Floats = terms.ceilings[m]
    if np.isnan(ceilings[0]):
        ceilings.fill(-np.inf)
        for b in range(len(terms.shares)):
            value = terms.log_prior[b] + m * terms.log_base[b]
            ceilings[b // _BLOCK] = max(ceilings[b // _BLOCK], value)
    return ceilings


@compiled
def _add_row(terms: _Terms, lifts: _Lifts, a: int) -> None:
    keys, entries, used = terms.keys, lifts.used[0], lifts.used[1]
    lifts.spans[a, 0] = entries
    at, total = _first_not_below(keys, 0, len(keys), a << ROW_SHIFT), 0.0
    while at < len(keys) and keys[at] >> ROW_SHIFT == a:
        pair, stage = keys[at] >> DAY_BITS, terms.stage_of_day[keys[at] & DAY_MASK]
        b = pair & URL_MASK
        if stage >= 0:
            total += terms.counts[at] * terms.scale[b, stage]
        at += 1
        if total > 0 and (at == len(keys) or keys[at] >> DAY_BITS != pair):
            if entries == lifts.spans[a, 0] or lifts.block[entries - 1] != b // _BLOCK:
                lifts.block[entries], lifts.first_lift[entries] = b // _BLOCK, used
                lifts.largest[entries] = 0
                entries += 1
            lifts.url[used], lifts.lift[used] = b, np.log(1 + total / terms.shares[a])
            lifts.largest[entries - 1] = max(lifts.largest[entries - 1], lifts.lift[used])
            used, total = used + 1, 0.0
    lifts.spans[a, 1] = lifts.used[0] = entries
    lifts.first_lift[entries] = lifts.used[1] = used


@compiled
def _sum_lifts(lifts: _Lifts, known: list[int], block: int, totals: Floats) -> None:
    totals.fill(0)
    for a in known:
        entry = _first_not_below(lifts.block, lifts.spans[a, 0], lifts.spans[a, 1], block)
        if entry < lifts.spans[a, 1] and lifts.block[entry] == block:
            for at in range(lifts.first_lift[entry], lifts.first_lift[entry + 1]):
                totals[lifts.url[at] % _BLOCK] += lifts.lift[at]


@compiled
def _keep(ids: Ints, scores: Floats, found: int, b: int, score: float) -> int:
    """Put a score in its place among the best. If they are full, the last drops out."""
    place = min(found, len(ids) - 1)
    while place and scores[place - 1] < score:
        ids[place], scores[place] = ids[place - 1], scores[place - 1]
        place -= 1
    ids[place], scores[place] = b, score
    return min(found + 1, len(ids))


@compiled
def _first_not_below(values: NDArray[np.integer], low: int, high: int, wanted: int) -> int:
    """np.searchsorted on a range, which compiles in a tenth of the time."""
    while low < high:
        middle = (low + high) // 2
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
