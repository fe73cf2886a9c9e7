"""All that the report shows, as plain data. It names no user."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from revisit_tools.apps.paths import paths
from revisit_tools.apps.stats import stats
from revisit_tools.apps.url_rules import is_revealing
from revisit_tools.evaluate.scores import score
from revisit_tools.evaluate.stages.timeweights import timeweights, verdict
from revisit_tools.models.replay import predict
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import DataError
from revisit_tools.stream.record import Record, Stream, sliced, visits_of
from revisit_tools.stream.spool import spooled
from revisit_tools.stream.times import DAY

_Models: TypeAlias = dict[str, tuple[str, ...]]  # by task

_FOR_PEOPLE: _Models = {
    "start": ("blend", "st-fr", "st-co", "frecency", "most-visited", "recent"),
    "page": ("blend", "pp-co", "pp-seq", "pp-start", "frecency", "recent"),
}
_FOR_SITES: _Models = {"next": ("blend", "markov", "recent"), "path": ("blend", "nb", "recent")}
_SITE_VISITS = 50  # a site's visitors make fewer than this each, and people more
_ROWS, _SPARE_ROWS = 12, 100
_STAGES = 8
_MOST_REPLAYED = 50_000  # visits; enough to tell the models apart, in seconds


class Report(NamedTuple):
    stats: Record
    visits_by_day: Counter[int]
    starts_by_day: dict[str, Counter[int]]  # of the commonest starts
    paths: list[Record]
    scores: list[Record]
    scored_visits: int  # the latest
    weights: Record | None  # the `em` record, with `verdict`


def report(stream: Stream) -> Report:
    """If the visits have offers, those are scored. Otherwise the usual models are run."""
    with spooled(with_trails(stream)) as visits:
        overview = stats(visits, top=_SPARE_ROWS)
        for field in ("entries", "exits"):
            overview[field] = {url: overview[field][url] for url in _shown(overview[field])}
        by_day: Counter[int] = Counter()
        starts: defaultdict[str, Counter[int]] = defaultdict(Counter)
        has_offers = False
        for visit in visits_of(visits):
            by_day[day := int(visit["ts"] // DAY)] += 1
            has_offers |= bool(visit.get("offers"))
            if visit["start"]:
                starts[visit["url"]][day] += 1
        commonest = _shown(sorted(starts, key=lambda url: -starts[url].total())[:_SPARE_ROWS])
        walked = [p for p in paths(visits, top=_SPARE_ROWS) if _shown(p["path"]) == p["path"]]
        is_site = overview["users"] > 1 and overview["per_user"]["visits"] < _SITE_VISITS
        models = {} if has_offers else _FOR_SITES if is_site else _FOR_PEOPLE
        scored = overview["visits"] if has_offers else min(overview["visits"], _MOST_REPLAYED)
        return Report(
            overview,
            by_day,
            {url: starts[url] for url in commonest},
            walked[:_ROWS],
            _scores(sliced(visits, overview["visits"] - scored, None), models),
            scored,
            _weights(visits, days=max(by_day) - min(by_day) + 1),
        )


def _shown(urls: Iterable[str]) -> list[str]:
    """A report gets passed around, so it leaves out URLs that give something away."""
    return [url for url in urls if not is_revealing(url)][:_ROWS]


def _scores(visits: Stream, models: _Models) -> list[Record]:
    for task, names in models.items():
        visits = predict(visits, *names, task=task)
    with suppress(DataError):  # there may be no cases
        return score(visits)
    return []


def _weights(visits: Stream, days: int) -> Record | None:
    if days >= _STAGES:
        with suppress(DataError):  # the newest stage may have no paths to weigh by
            records = timeweights(visits, intervals=[days // _STAGES])
            return next(r for r in records if r["method"] == "em") | {"verdict": verdict(records)}
    return None
