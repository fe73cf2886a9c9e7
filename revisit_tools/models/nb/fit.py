"""A fitted model, and an exact search for its best URLs that looks at few of them.

With base(b) = Σ_t λ_t·μ_t / (n_t(b) + μ_t), a path of m URLs gives

    score(b) = ln P(b) + m·ln base(b) + Σ_a ln P(a) + Σ_a lift(a, b)
    lift(a, b) = ln(1 + Σ_t λ_t·c_t(a, b) / (n_t(b) + μ_t) / (P(a)·base(b)))

and a lift is 0 for a pair that never occurred. URLs are taken in blocks; a block is skipped when
the largest value that each term has in it could not reach the best scores so far.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.history import BARS_SESSION, Seen, is_barred
from revisit_tools.models.engine.loop import LARGEST_TIE, TIE, Rules
from revisit_tools.models.engine.tables import key_of
from revisit_tools.models.nb.counts import DAY_BITS, DAY_MASK, PATH_LENGTH, ROW_SHIFT, URL_MASK
from revisit_tools.models.nb.stages import Stages
from revisit_tools.segment.columns import Floats, Ints, Records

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


class _Scratch(NamedTuple):
    known: Ints  # the URLs of the path that the model knows
    bounds: Floats  # by block
    barred_for: Ints  # by block, a session that has seen all of it
    totals: Floats  # of lifts, for one block


class Fit(NamedTuple):
    terms: _Terms
    lifts: _Lifts
    scratch: _Scratch


def fitted(stages: Stages, weights: list[float] | Floats) -> Fit:
    live = np.asarray(weights, float) * (stages.visits > 0)
    live /= live.sum() or 1
    # An empty stage weighs 0, so any divisor but 0 will do for it.
    share = live / (stages.n + np.where(live > 0, stages.mu, 1))
    base = np.maximum((share * stages.mu).sum(axis=1), np.finfo(float).tiny)
    with np.errstate(divide="ignore"):
        log_prior = np.log(stages.n @ (live / np.maximum(stages.visits, 1)))
    pairs, size = stages.counts.pairs, len(base)
    room, blocks = len(pairs.keys) + 1, size // _BLOCK + 1
    return Fit(
        _Terms(
            keys=pairs.keys,
            counts=pairs.counts,
            stage_of_day=np.where(np.append(live, 0)[stages.of_day] > 0, stages.of_day, -1),
            scale=np.ascontiguousarray(share / base[:, None]),
            shares=stages.shares,
            log_prior=log_prior,
            log_base=np.log(base),
            ceilings=np.full((PATH_LENGTH + 1, blocks), np.nan),
        ),
        _Lifts(
            spans=np.full((size, 2), -1),
            used=np.zeros(2, np.int64),
            block=np.zeros(room, np.int32),
            largest=np.zeros(room),
            first_lift=np.zeros(room, np.int64),
            url=np.zeros(room, np.int32),
            lift=np.zeros(room),
        ),
        _Scratch(
            np.zeros(PATH_LENGTH, np.int64),
            np.zeros(blocks),
            np.zeros(blocks, np.int64),
            np.zeros(_BLOCK),
        ),
    )


@jitable
def search(fit: Fit, path: Ints, seen: Seen, rules: Rules, visit: Any, best: Records) -> int:
    """List the best k URLs that are not barred, with those that tie, and say how many they are."""
    terms, bounds, totals = fit.terms, fit.scratch.bounds, fit.scratch.totals
    m, constant, likeliest = _bound_blocks(fit, path)
    best, found, floor = best[: rules.k + LARGEST_TIE], 0, -np.inf
    session = key_of(visit["user"], visit["nth"]) if rules.barred & BARS_SESSION else -1
    # The likeliest block goes first, to raise the floor for the rest.
    for turn in range(-1, len(bounds)):
        block = likeliest if turn < 0 else turn
        if turn == likeliest or not bounds[block] > floor:
            continue
        if fit.scratch.barred_for[block] == session:  # or a long session would take square time
            continue
        _sum_lifts(fit.lifts, fit.scratch.known[:m], block, totals)
        urls, barred = range(block * _BLOCK, min((block + 1) * _BLOCK, len(terms.shares))), 0
        for b in urls:
            score = terms.log_prior[b] + m * terms.log_base[b] + totals[b % _BLOCK]
            if score > floor and not is_barred(seen, rules.barred, visit["user"], b):
                found = _keep(best, found, b, score)
                if found >= rules.k:
                    floor = best[rules.k - 1]["score"] - 2 * TIE
                while best[found - 1]["score"] < floor:
                    found -= 1
                if found == len(best):
                    floor = best[found - 1]["score"]
            elif score > floor:
                barred += 1
        if barred and session > 0 and _are_all_barred(seen, rules, visit, urls):
            fit.scratch.barred_for[block] = session
    for place in range(found):
        best[place]["score"] += constant
    return found


@jitable
def _are_all_barred(seen: Seen, rules: Rules, visit: Any, urls: range) -> bool:
    for url in urls:  # noqa: SIM110
        if not is_barred(seen, rules.barred, visit["user"], url):
            return False
    return True


@jitable
def _bound_blocks(fit: Fit, path: Ints) -> tuple[int, float, int]:
    """Set the bounds. Gives m, the part of the score that all URLs share, and the best block."""
    terms, lifts, known, bounds = fit.terms, fit.lifts, fit.scratch.known, fit.scratch.bounds
    m, constant, likeliest = 0, 0.0, 0
    for a in path:
        if a < len(terms.shares) and terms.shares[a] > 0:
            known[m], m, constant = a, m + 1, constant + np.log(terms.shares[a])
    ceilings = terms.ceilings[m]
    if np.isnan(ceilings[0]):
        for block in range(len(ceilings)):
            ceilings[block] = -np.inf
        for b in range(len(terms.shares)):
            value = terms.log_prior[b] + m * terms.log_base[b]
            ceilings[b // _BLOCK] = max(ceilings[b // _BLOCK], value)
    for block in range(len(bounds)):
        bounds[block] = ceilings[block]
    for a in known[:m]:
        if lifts.spans[a, 0] < 0:
            _add_row(terms, lifts, a)
        for entry in range(lifts.spans[a, 0], lifts.spans[a, 1]):
            bounds[lifts.block[entry]] += lifts.largest[entry]
    for block in range(len(bounds)):
        if bounds[block] > bounds[likeliest]:
            likeliest = block
    return m, constant, likeliest


@jitable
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


@jitable
def _sum_lifts(lifts: _Lifts, known: Ints, block: int, totals: Floats) -> None:
    for place in range(_BLOCK):
        totals[place] = 0
    for a in known:
        entry = _first_not_below(lifts.block, lifts.spans[a, 0], lifts.spans[a, 1], block)
        if entry < lifts.spans[a, 1] and lifts.block[entry] == block:
            for at in range(lifts.first_lift[entry], lifts.first_lift[entry + 1]):
                totals[lifts.url[at] % _BLOCK] += lifts.lift[at]


@jitable
def _keep(best: Records, found: int, b: int, score: float) -> int:
    """Put a score in its place among the best. If they are full, the last drops out."""
    place = min(found, len(best) - 1)
    while place and best[place - 1]["score"] < score:
        best[place] = best[place - 1]
        place -= 1
    best[place]["url"], best[place]["score"] = b, score
    return min(found + 1, len(best))


@jitable
def _first_not_below(values: NDArray[np.integer], low: int, high: int, wanted: int) -> int:
    """np.searchsorted on a range, which compiles in a tenth of the time."""
    while low < high:
        middle = (low + high) // 2
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
