"""The one replay loop. It owns order, freezing, ties and filling; a model plugs in three steps."""

from collections.abc import Callable
from typing import Any, NamedTuple

from revisit_tools.models.engine.compiling import Kernel, jitable
from revisit_tools.models.engine.history import Seen, is_barred, newest_allowed, note, sighting_of
from revisit_tools.segment.columns import NONE, Bools, Ints, Records, record_type

TIE = 1e-9
_ROUNDING = 1e-15  # of a logarithm that has grown large
# Of a larger tie for the last place, a model need list only so many. Without a limit, a page with
# a million one-time followers would cost a million steps per offer.
LARGEST_TIE = 64

# `note` is the model's own, and is handed back to it for reasons.
OFFER = record_type(url="i8", score="f8", note="i8", recency="i8")
# How many URLs a visit was offered, or NONE, and how many of them the model itself ranked.
OUTCOME = record_type(offered="i8", ranked="i8")


class Rules(NamedTuple):
    k: int
    barred: int
    before_start: bool
    freeze_at: float
    is_shared: bool  # the scope is the site
    logarithmic: bool
    fill: bool


class Work(NamedTuple):
    """A batch, and the room for what becomes of it."""

    visits: Records  # one with no URL is only a question
    asked: Bools
    trail_previous: Ints
    shortlist: Records
    outcomes: Records
    offers: Records
    used: Ints  # of the offers


def replay_loop(
    begin_trail: Callable[[Any, Any, int], None],
    observe: Callable[[Any, Seen, Rules, Any, int], None],
    propose: Callable[[Any, Seen, Rules, Any, int, Records], int],
    *,
    is_light: bool = True,
) -> Kernel:
    """The loop for one kind of model. Each step gets the model's state, a visit and its place.

    `observe` is called for frozen visits too, and just before the visit enters `seen`.
    `propose` fills the shortlist, best first, with the best k URLs that are not barred and those
    that tie with the last. It returns how many there are, or NONE if the model is not ready.
    """

    def loop(model: Any, seen: Seen, rules: Rules, work: Work, start: int, stop: int) -> None:
        for at in range(start, stop):
            visit = work.visits[at]
            person, frozen = seen.people[visit["user"]], visit["ts"] >= rules.freeze_at
            if visit["opens"]:
                person["nth"], person["earlier"] = visit["nth"], person["newest"]
            if (visit["start"] or visit["opens"]) and not frozen:
                begin_trail(model, visit, at)
            if rules.before_start and work.asked[at]:
                _offer(
                    seen, rules, work, at, propose(model, seen, rules, visit, at, work.shortlist)
                )
            if visit["url"] == NONE:
                continue
            observe(model, seen, rules, visit, at)
            if visit["start"] or not rules.before_start:
                note(seen, visit["user"], visit)
                person["trail_previous"] = work.trail_previous[at]
                if not frozen:
                    seen.pages[visit["url"]]["line"] = visit["line"]
            if not rules.before_start and work.asked[at]:
                _offer(
                    seen, rules, work, at, propose(model, seen, rules, visit, at, work.shortlist)
                )

    # Each kind gets a file of its own in Numba's cache.
    loop.__qualname__ = f"replay_{propose.__module__}".replace(".", "_")
    return Kernel(loop, is_light=is_light)


@jitable
def nothing_to_begin(model: Any, visit: Any, at: int) -> None:
    """For a model that makes nothing of trails."""


@jitable
def nothing_to_observe(model: Any, seen: Seen, rules: Rules, visit: Any, at: int) -> None:
    """For a model that has done its learning before the loop runs."""


@jitable
def tie_floor(score: float, logarithmic: bool) -> float:
    """The lowest score that is equal to this one."""
    return score - TIE - abs(score) * _ROUNDING if logarithmic else score - abs(score) * TIE


@jitable
def _offer(seen: Seen, rules: Rules, work: Work, at: int, count: int) -> None:
    if count == NONE:
        return
    visit, offers = work.visits[at], work.offers[work.used[0] :]
    ranked = offered = _choose(seen, rules, visit, work.shortlist[:count], offers)
    row = newest_allowed(seen, rules.barred, visit["user"]) if rules.fill else 0
    while row and offered < rules.k:
        sighting = seen.sightings.records[row]
        url, row = sighting["url"], sighting["older"]
        is_taken = seen.pages[url]["offered"] == visit["line"]
        if not (is_taken or is_barred(seen, rules.barred, visit["user"], url)):
            offers[offered]["url"] = url
            offered += 1
    work.outcomes[at]["offered"], work.outcomes[at]["ranked"] = offered, ranked
    work.used[0] += offered


@jitable
def _choose(seen: Seen, rules: Rules, visit: Any, shortlist: Records, offers: Records) -> int:
    """Copy the best k to the offers. Among equals, the URL that was seen last goes first."""
    chosen = end = 0
    while chosen < min(rules.k, len(shortlist)):
        if chosen == end:
            floor = tie_floor(shortlist[chosen]["score"], rules.logarithmic)
            end += 1
            while end < len(shortlist) and shortlist[end]["score"] >= floor:
                end += 1
            for place in range(chosen, end if end > chosen + 1 else 0):
                shortlist[place]["recency"] = _recency(seen, rules, visit, shortlist[place]["url"])
        best = chosen
        for place in range(chosen + 1, end):
            if shortlist[place]["recency"] > shortlist[best]["recency"]:
                best = place
        offers[chosen] = shortlist[best]
        for place in range(best, chosen, -1):
            shortlist[place] = shortlist[place - 1]
        seen.pages[offers[chosen]["url"]]["offered"] = visit["line"]
        chosen += 1
    return chosen


@jitable
def _recency(seen: Seen, rules: Rules, visit: Any, url: int) -> int:
    """Once frozen, other users have no more say."""
    everyones: int = seen.pages[url]["line"] if rules.is_shared else 0
    if rules.is_shared and visit["ts"] < rules.freeze_at:
        return everyones
    return int(max(everyones, sighting_of(seen, visit["user"], url)["line"]))
