"""The link bar of SmartFavourites (3.2): the next activities, and the pages of the current one."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from revisit_tools.apps.url_rules import acts, is_one_time, is_search
from revisit_tools.models import DEFAULT_MODEL
from revisit_tools.models.catalogue import find_model
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run, plan_runs
from revisit_tools.segment.sessions import GAP
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.listing import listed
from revisit_tools.stream.patterns import matcher
from revisit_tools.stream.record import Record, Stream, Visit, visits_of
from revisit_tools.stream.times import DAY
from revisit_tools.stream.urls import host_of


def suggest(
    stream: Stream,
    *models: str,
    k: int = 3,
    at: float | None = None,
    url: str | None = None,
    user: str | None = None,
    words: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[Record]:
    """Up to `k` activities and `k` pages for a user who is on `url` at the time `at`.

    They are `predict`'s `start` and `page` offers at that point, less those that nobody wants.
    """
    is_excluded = matcher(exclude, any_case=True)
    starts, pages = _run(models, "start"), _run(models, "page")
    visits = [v for v in visits_of(with_trails(stream)) if at is None or v["ts"] <= at]
    own = _visits_by(visits, user)
    now = max(time.time(), visits[-1]["ts"]) if at is None else at
    known = _Known(own)
    url = url and known.spelling_of(url)
    if url and (url != own[-1]["url"] or now - own[-1]["ts"] > GAP):
        own.append(_supposed(own, now, url, typed=host_of(url) != host_of(own[-1]["url"])))
        visits.append(own[-1])
    here, next_start = own[-1], _supposed(own, now, "", typed=True)

    replay = Replay([starts, pages], k=len(known.days), reasons=True)
    cut = next(place for place in reversed(range(len(visits))) if visits[place] is here)
    replay.feed(visits[:cut], offering=False)
    replay.feed([here])
    replay.feed(visits[cut + 1 :], offering=False)
    replay.feed([next_start])

    def is_wanted(url: str) -> bool:
        text = f"{url} {known.titles.get(url, '')}".casefold()
        return all(word.casefold() in text for word in listed(words)) and not (
            url in known.searches
            or any(f(url) for f in (is_excluded, is_search, is_one_time, acts))
        )

    activities = _offers(next_start, starts, lambda url: known.is_habit(url) and is_wanted(url))
    chosen = dict(islice(_one_per_site(activities), k))
    others = islice(_offers(here, pages, lambda url: url not in chosen and is_wanted(url)), k)
    return [
        {"kind": kind, "rank": rank, "url": url, "title": known.titles.get(url), "reason": reason}
        for kind, offers in (("activity", chosen.items()), ("page", others))
        for rank, (url, reason) in enumerate(offers, 1)
    ]


class _Known:
    """What one user's history says of each URL."""

    def __init__(self, visits: list[Visit]) -> None:
        self.titles = {visit["url"]: visit["title"] for visit in visits if visit.get("title")}
        self.searches = {visit["url"] for visit in visits if visit.get("transition") == "search"}
        self.days: defaultdict[str, set[int]] = defaultdict(set)
        for visit in visits:
            self.days[visit["url"]].add(visit["ts"] // DAY)
        self._days_needed = 2 if visits[-1]["ts"] - visits[0]["ts"] >= DAY else 0

    def spelling_of(self, typed: str) -> str:
        """A URL as an address bar shows it may lack its scheme or its last slash."""
        bare = typed.partition("#")[0]
        schemes = ("", "https://", "https://www.", "http://", "http://www.")
        spellings = (scheme + bare + end for scheme in schemes for end in ("", "/"))
        return next(filter(self.days.__contains__, spellings), bare)

    def is_habit(self, url: str) -> bool:
        return len(self.days[url]) >= self._days_needed


def _run(models: Sequence[str], task: str) -> Run:
    """The first of the models that can do the task, or else the default."""
    able = [
        name
        for name in models
        if (own := find_model(name).task) is None or (own == "start") == (task == "start")
    ]
    return plan_runs([*able, DEFAULT_MODEL][:1], task)[0]


def _visits_by(visits: list[Visit], user: str | None) -> list[Visit]:
    if not visits:
        raise DataError("there are no visits to learn from; check the input, and any --at date")
    users = list(dict.fromkeys(visit["user"] for visit in visits))
    if user not in users and (user is not None or len(users) > 1):
        problem = f"there are {len(users):,} users" if user is None else f"{user!r} has no visits"
        raise DataError(f"{problem}; choose one with --user, such as {users[-1]!r}")
    return [visit for visit in visits if user in (None, visit["user"])]


def _supposed(own: list[Visit], ts: float, url: str, typed: bool) -> Visit:
    """The visit that would come next, if the URL were typed or reached by a link."""
    latest = own[-1]
    new_session = ts - latest["ts"] > GAP
    start = typed or new_session
    return {
        "ts": ts,
        "user": latest["user"],
        "url": url,
        "transition": "typed" if start else "link",
        "session": latest["session"] + new_session,
        "trail": max(visit["trail"] for visit in own) + 1 if start else latest["trail"],
        "start": start,
    }


def _offers(visit: Visit, run: Run, keep: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    urls, reasons = run.attached(visit, "offers"), run.attached(visit, "reasons")
    return ((url, reason) for url, reason in zip(urls, reasons, strict=True) if keep(url))


def _one_per_site(offers: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    sites: set[str] = set()
    for url, reason in offers:
        # A log that names no host is all one site, and there each page is an activity.
        if (site := host_of(url).removeprefix("www.") or url) not in sites:
            sites.add(site)
            yield url, reason
