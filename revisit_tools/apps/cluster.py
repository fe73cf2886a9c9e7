"""The pipeline as a Dask graph: parse by file, shuffle by user, and add up the tallies."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from revisit_tools.evaluate.cases import Grouping
from revisit_tools.evaluate.scores import summarize
from revisit_tools.evaluate.tally import Ledger, tally
from revisit_tools.models.markov import Markov
from revisit_tools.models.model import Model, Scores
from revisit_tools.models.nb.model import NaiveBayes
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run, plan_runs
from revisit_tools.segment.sessions import sessionize
from revisit_tools.segment.trails import trails
from revisit_tools.sources.options import Options
from revisit_tools.sources.reading.places import Place
from revisit_tools.store import shards
from revisit_tools.store.sources import places_in
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.files import STDIN
from revisit_tools.stream.record import Record, Stream
from revisit_tools.tasks.context import Context, History

_BYTES_A_SHARD = 128 << 20
_FEWEST_SHARDS = 4


@dataclass(frozen=True)
class Job:
    """The options of the stages after `ingest`."""

    models: Sequence[str]
    parameters: dict[str, Any]  # and the task
    gap: float
    k: int
    freeze: float | None
    by: Grouping | None
    since: float | None
    against: str | None

    def runs(self) -> list[Run]:
        return plan_runs(self.models, **self.parameters)

    def stream(self, visits: shards.Frames) -> Stream:
        return trails(sessionize(shards.as_stream(visits), gap=self.gap))


def cluster(
    sources: Sequence[str], options: Options, job: Job, scheduler: str | None
) -> list[Record]:
    """What `ingest | sessionize | predict | score` gives, from a scheduler or local processes."""
    has_shared = _check(job)
    try:
        import dask
    except ImportError:
        raise UsageError(
            "this needs Dask; in the checkout, run: pipx install --force '.[cluster]'"
        ) from None
    task: Any = dask.delayed  # type: ignore[attr-defined]

    places = _places(sources)
    count = _FEWEST_SHARDS + sum(Path(p.path).stat().st_size for p in places) // _BYTES_A_SHARD
    options, settings = (task(each, traverse=False) for each in (options, job))
    files = (task(shards.split, nout=1 + count)(place, options, count) for place in places)
    accounts, *by_shard = zip(*files, strict=True)
    facts = task(reduce)(add, [task(shards.facts_of)(parts) for parts in by_shard])
    visits = [task(shards.visits_of_shard)(parts, facts, options) for parts in by_shard]
    trained = sightings = None
    if has_shared:
        trained = task(_merged)([task(_counted)(own, settings) for own in visits])
        sighted = [task(shards.sighted)(own, n, job.freeze) for n, own in enumerate(visits)]
        sightings = task(shards.sightings)(sighted)
    ledgers = [task(_judged)(own, n, settings, trained, sightings) for n, own in enumerate(visits)]

    with _client(scheduler) as client:
        accounts, (ledger, *others) = task((accounts, ledgers)).compute(scheduler=client)
    for account in accounts:
        account.warn()
    for other in others:
        ledger.merge(other)
    return summarize(ledger, job.against)


def _check(job: Job) -> bool:
    """Refuse what cannot be shared out, and say whether any model is one for everyone."""
    sessionize([], gap=job.gap)
    shared = [run for run in job.runs() if run.scope == "site"]
    for run in shared:
        if run.model not in (Markov, NaiveBayes):
            raise UsageError(f"{run.label} learns from all users in order; add --scope user")
        if job.freeze is None:
            raise UsageError(
                f"{run.label} learns from all users; add --freeze DATE or --scope user"
            )
    return bool(shared)


def _places(sources: Sequence[str]) -> list[Place]:
    if STDIN in sources:
        raise UsageError("workers cannot read stdin; name the files")
    places = places_in(sources)
    if not places:
        raise DataError(f"there are no files in {sources[0]}")
    return [place._replace(path=str(Path(place.path).absolute())) for place in places]


def _client(scheduler: str | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext("processes")  # which, unlike a local cluster, opens no port
    from distributed import Client

    try:
        return Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise UsageError(f"--scheduler: {error}; write it like tcp://host:8786") from None


def _counted(visits: shards.Frames, job: Job) -> list[Any]:
    """The models for everyone, trained on one shard."""
    replay = Replay([run for run in job.runs() if run.scope == "site"], freeze=job.freeze)
    for batch in job.stream(visits):
        replay.feed(batch, offering=False)
    return list(replay.shared.values())


def _merged(by_shard: list[list[Any]]) -> list[Model]:
    models = deepcopy(by_shard[0])  # a task that is run again must find its input unchanged
    for others in by_shard[1:]:
        for model, other in zip(models, others, strict=True):
            model.merge(deepcopy(other))
    return models


def _judged(
    visits: shards.Frames,
    shard: int,
    job: Job,
    trained: list[Model] | None,
    sightings: shards.Sightings | None,
) -> Ledger:
    everyone = _Everyone(sightings, shard, sum(map(len, visits))) if sightings else None
    replay = Replay(job.runs(), k=job.k, freeze=job.freeze, everyone=everyone)
    replay.shared = dict(zip(replay.shared, map(_Trained, deepcopy(trained or [])), strict=True))
    return tally(map(replay.feed, job.stream(visits)), by=job.by, since=job.since)


class _Trained(Model):
    """A model that has counted these visits already, and now only follows them."""

    def __init__(self, model: Model) -> None:
        self._model, self.logarithmic = model, model.logarithmic

    def observe(self, context: Context) -> None:
        self._model.follow(context)

    follow = observe

    def scores(self, context: Context, k: int, barred: Collection[str]) -> Scores | None:
        return self._model.scores(context, k, barred)


class _Everyone(History):
    """Breaks ties by what was seen last in the whole stream, as one replay of it would."""

    def __init__(self, sightings: shards.Sightings, shard: int, visits: int) -> None:
        super().__init__()
        self._of_url, self._own = sightings.of_url, sightings.of_shard.get(shard, [])
        self._first_frozen = visits - len(self._own) + 1
        self._line = 0

    def note(self, url: str, line: int, start: bool) -> None:
        self._line = line

    def last_seen(self, url: str) -> int:
        places = self._of_url[url]
        return places[bisect_right(places, self._own[self._line - self._first_frozen]) - 1]
