"""What blend knows of a moment and of each candidate. To add a feature, assign to a new name.

`own` is the user's record of the candidate, `page` is everyone's, and `reach` is what the walks
found. The signals of `signals.py` add columns of their own.
"""

from typing import Any

from revisit_tools.models.blend.columns import features, freshness, log_count
from revisit_tools.models.blend.cues import KINDS, Cues, seconds_between
from revisit_tools.segment.columns import NONE
from revisit_tools.stream.times import HOUR

_TYPED, _BOOKMARK, _BACK, _SEARCH = (KINDS[k] for k in ("typed", "bookmark", "back", "search"))

HEAT_FADES = 6 * HOUR
WARMTH_FADES = 100_000  # visits


@features()
def moment(out: Any, now: Cues, here: Any, own_here: Any, distinct: int, breadth: int) -> None:
    out.constant = 1
    out.opens_session = now.opens_session
    out.step = log_count(now.step)
    out.trail_step = log_count(now.trail_step)
    out.experience = log_count(now.visits) / 2
    out.gap = log_count(now.gap_ms / 1000) / 2
    out.after_pause = now.gap_ms > 120_000
    out.has_transition = now.kind > 0
    out.went_back = now.kind == _BACK
    out.searched = now.kind == _SEARCH
    out.just_repeated = now.step > 0 and now.url == now.previous_url
    out.share_repeated = now.repeats / (now.step + 1)
    out.session_urls = log_count(distinct)
    out.times_here = log_count(own_here.visits)
    out.popularity_here = log_count(here.visits) / 2
    out.repeated_here = log_count(30 * here.repeats / (here.visits + 4))
    out.breadth = log_count(breadth)
    out.first_session = now.sessions == 1


@features("visited recently")
def recency(out: Any, own: Any, now: Cues, rank: int) -> None:
    in_session = own.session == now.sessions
    visits_since = now.visits + (now.url != NONE) - own.visit
    out.seen = 1
    out.fresh = freshness(seconds_between(own.last, now.second))
    out.just_seen = 1 / (1 + visits_since)
    out.lately_seen = max(0.0, 2.5 - log_count(visits_since))
    out.recent_rank = 0.0 if rank == NONE else 1 / (1 + rank)
    out.in_session = in_session
    out.session_visits = in_session * log_count(own.visits)
    out.in_trail = in_session and own.trail == now.trail


@features("you often visit it")
def frequency(out: Any, own: Any, now: Cues) -> None:
    counted = own.session == now.sessions or not own.was_frozen
    sessions = own.earlier_sessions + counted * (own.visits > 0)
    out.own_visits = log_count(own.earlier_visits + counted * own.visits)
    out.own_sessions = log_count(sessions)
    out.share_of_sessions = sessions / (now.sessions + 1)
    out.long_known = 1 - freshness(seconds_between(own.first, now.second))


@features()
def conduct(out: Any, own: Any, now: Cues, url: int) -> None:
    out.dwell = log_count(own.dwell_ms / 1000) / 2
    out.is_here = url == now.url
    out.opened_session = own.session == now.sessions and own.opened
    out.was_search = own.kind == _SEARCH


@features("a step back")
def back_stack(out: Any, now: Cues, url: int) -> None:
    out.back = url == now.stack1
    out.further_back = (url == now.stack2) + 0.5 * (url == now.stack3)
    out.is_trail_start = url == now.trail_start
    out.was_before = url == now.back1


@features("you have started here lately")
def starts(out: Any, own: Any, now: Cues) -> None:
    in_session = own.session == now.sessions
    out.session_starts = in_session * log_count(own.starts)
    out.started_fresh = freshness(seconds_between(own.last_start, now.second))
    out.just_started = 1 / (1 + max(now.starts - own.start, 0))
    out.on_purpose = own.kind == _TYPED or own.kind == _BOOKMARK


@features("you often start here")
def habit(out: Any, own: Any, now: Cues) -> None:
    counted = own.session == now.sessions or not own.was_frozen
    out.own_starts = log_count(own.earlier_starts + counted * own.starts)
    out.days_started = log_count(own.days_started)
    out.days_seen = log_count(own.days)


@features("close to this page")
def likeness(out: Any, page: Any, here: Any) -> None:
    out.same_host = page.host == here.host
    out.same_folder = page.folder == here.folder
    out.same_path = page.path == here.path
    out.is_parent = 1.0 * (page.path == here.folder) - 1.0 * (page.folder == here.path)


@features()
def shape(out: Any, page: Any) -> None:
    out.is_root = page.depth == 0 and not page.has_query
    out.depth = page.depth / 4
    out.has_query = page.has_query
    out.returned_to = log_count(30 * page.returns / (page.visits + 4))


@features("much visited")
def popularity(out: Any, page: Any, second: int, visits: int) -> None:
    out.visits = log_count(page.visits) / 2
    out.users = log_count(page.users) / 2
    out.heat = log_count(page.heat / (1 + seconds_between(page.last, second) / HEAT_FADES))
    out.warmth = log_count(page.warmth / (1 + (visits - page.visit) / WARMTH_FADES))


@features()
def age(out: Any, page: Any, second: int, visits: int) -> None:
    out.anyone_fresh = freshness(seconds_between(page.last, second))
    out.is_new = freshness(seconds_between(page.first, second))
    out.visits_since = log_count((visits - page.visit) / 100) / 2
    out.opens_sessions = page.openings / (page.visits + 2)


@features("often seen with these pages")
def nearness(out: Any, reach: Any, most: Any) -> None:
    out.near = log_count(1000 * reach.near)
    out.nearest = reach.near / most.near
    out.near_here = log_count(1000 * reach.near_here)
    out.near_here_count = log_count(4 * reach.count_here)
    out.near_all = log_count(1000 * reach.near_all)
    out.near_count = log_count(4 * reach.count)
    out.near_sources = log_count(4 * reach.sources)
    out.near_fresh = reach.fresh


@features("seen with pages like these")
def two_steps(out: Any, reach: Any, most: Any) -> None:
    out.walk = log_count(10_000 * reach.walk)
    out.farthest_walk = reach.walk / most.walk
    out.walk_here = log_count(10_000 * reach.walk_here)
    out.ways = log_count(reach.ways)


@features("in sessions like this one")
def neighbours(out: Any, reach: Any, most: Any) -> None:
    out.neighbours = log_count(20 * reach.neighbours)
    out.most_neighbours = reach.neighbours / most.neighbours
    out.closest_neighbour = reach.closest
    out.neighbours_after = log_count(20 * reach.after)


@features()
def reached(out: Any, most: Any) -> None:
    out.best_near = log_count(1000 * most.near) / 2
    out.best_walk = log_count(10_000 * most.walk) / 2
    out.best_neighbours = log_count(20 * most.neighbours)
    out.best_closeness = most.closest
