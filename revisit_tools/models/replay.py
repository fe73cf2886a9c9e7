"""The one replay loop. It owns order, scope, freezing, barred URLs and filling."""

from collections.abc import Iterator, Sequence
from math import inf
from sys import intern
from typing import Any

from revisit_tools.models.baselines import Recent
from revisit_tools.models.model import Model
from revisit_tools.models.ranking import choose
from revisit_tools.models.runs import Run, plan_runs
from revisit_tools.segment.sessions import SWEEP_EVERY, pop_silent
from revisit_tools.segment.trails import with_trails
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.record import LONGEST_GAP, Batch, Stream, Visit
from revisit_tools.tasks.context import Context, History


def predict(
    stream: Stream,
    *models: str | type[Model],
    task: str | Sequence[str] | None = None,
    k: int = 3,
    freeze: float | None = None,
    scores: bool = False,
    reasons: bool = False,
    **parameters: Any,
) -> Iterator[Batch]:
    """Add up to `k` offers per task and model to the visits, each made from earlier lines only.

    `parameters` go to the models that have them, and a list of values runs each. With `freeze`
    (Unix seconds), models learn before that time and make offers from it on.
    """
    runs = plan_runs(models, task, **parameters)
    replay = Replay(runs, k=k, freeze=freeze, scores=scores, reasons=reasons)
    return map(replay.feed, with_trails(stream))


class _User(Context):
    __slots__ = ("latest", "models", "number")

    latest: float
    models: list[Model]  # one for each run; those with scope "site" are shared
    number: int  # of the session


class Replay:
    """Takes batches that have sessions and trails, in order."""

    def __init__(
        self,
        runs: Sequence[Run],
        *,
        k: int = 3,
        freeze: float | None = None,
        scores: bool = False,
        reasons: bool = False,
        everyone: History | None = None,
    ) -> None:
        if k < 1:
            raise UsageError("-k must be 1 or more")
        self._runs, self._k, self._scores, self._reasons = runs, k, scores, reasons
        self._before = [(i, run) for i, run in enumerate(runs) if run.task.before_start]
        self._after = [(i, run) for i, run in enumerate(runs) if not run.task.before_start]
        self.shared = {
            i: run.new_model(freeze) for i, run in enumerate(runs) if run.scope == "site"
        }
        self._everyone, self._everyone_moves = everyone or History(), bool(self.shared)
        self._users: dict[str, _User] = {}
        self._in_session: dict[str, _User] = {}
        self._freeze_at = freeze
        self._line = 0
        self._next_sweep = -inf

    def feed(self, batch: Batch, *, offering: bool = True) -> Batch:
        """Replay the visits and return them, with offers unless `offering` is off."""
        self._drop_replaced_offers(batch)
        in_session, everyone, everyone_moves = (
            self._in_session,
            self._everyone,
            self._everyone_moves,
        )
        freeze_at = inf if self._freeze_at is None else self._freeze_at
        offering_always = offering and self._freeze_at is None
        for line, visit in enumerate(batch, self._line + 1):
            ts, url, start = visit["ts"], intern(visit["url"]), visit["start"]
            frozen = ts >= freeze_at
            asking = offering if frozen else offering_always
            if ts > self._next_sweep:
                self._close_silent_sessions(ts)
            user = in_session.get(visit["user"])
            if user is None or user.number != visit["session"] or ts - user.latest > LONGEST_GAP:
                user = self._open_session(visit)
            user.ts = user.latest = ts

            if (start or not user.session) and not frozen:
                for model in user.models:
                    model.begin_trail(user)
            if start and asking:
                for index, run in self._before:
                    self._offer(run, user.models[index], user, visit)

            user.advance(visit, url, line)
            if everyone_moves:
                everyone.note(url, line, start)
            for model in user.models:
                if frozen:
                    model.follow(user)
                else:
                    model.observe(user)
            if asking:
                for index, run in self._after:
                    self._offer(run, user.models[index], user, visit)
        self._line += len(batch)
        return batch

    def freeze(self, at: float) -> None:
        """Take all later visits as supposed ones, which leave no mark on each other's offers."""
        self._freeze_at, self._everyone_moves = at, False
        for user in self._users.values():
            for model in user.models:
                model.freeze_at = at

    def _offer(self, run: Run, model: Model, user: _User, visit: Visit) -> None:
        task, k = run.task, self._k
        barred = task.barred(user)
        scores = model.scores(user, k, barred)
        if scores is None:
            return
        recency = task.recency(user if run.scope == "user" else self._everyone)
        urls = choose(scores, k, barred, model.logarithmic, recency) if scores else []
        ranked = len(urls)
        if ranked < k and run.fill:
            taken = set(urls)
            for url in task.latest(user):
                if url not in barred and url not in taken:
                    urls.append(url)
                    if len(urls) == k:
                        break
        _attach(visit, "offers", run, urls)
        if self._scores:
            shown = [model.shown(scores[url]) for url in urls[:ranked]]
            _attach(visit, "scores", run, shown + [None] * (len(urls) - ranked))
        if self._reasons:
            reasons = [model.explain(user, url) for url in urls[:ranked]]
            _attach(visit, "reasons", run, reasons + [Recent.reason] * (len(urls) - ranked))

    def _open_session(self, visit: Visit) -> _User:
        user = self._users.get(visit["user"])
        if user is None:
            user = self._users[visit["user"]] = _User(visit["user"], self._everyone)
            user.models = [
                self.shared[i] if i in self.shared else run.new_model(self._freeze_at)
                for i, run in enumerate(self._runs)
            ]
        user.open_session()
        user.number = visit["session"]
        self._in_session[user.user] = user
        return user

    def _close_silent_sessions(self, now: float) -> None:
        for user in pop_silent(self._in_session, now):
            user.close_session()
        self._next_sweep = now + SWEEP_EVERY

    def _drop_replaced_offers(self, batch: Batch) -> None:
        """An earlier run with the same label must not show through where this one is silent."""
        for visit in [visit for visit in batch if "offers" in visit]:
            for field in ("offers", "scores", "reasons"):
                for run in self._runs:
                    by_model = (visit.get(field) or {}).get(run.task.name)
                    if isinstance(by_model, dict):
                        by_model.pop(run.label, None)


def _attach(visit: Visit, field: str, run: Run, values: list[Any]) -> None:
    if not (by_task := visit.get(field)):
        visit[field] = {run.task.name: {run.label: values}}
    elif isinstance(by_model := by_task.get(run.task.name), dict):
        by_model[run.label] = values
    else:
        by_task[run.task.name] = {run.label: values}
