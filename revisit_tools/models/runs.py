"""From the models, tasks and parameter values that were asked for, to the runs to replay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from revisit_tools.models import DEFAULT_MODEL
from revisit_tools.models.catalogue import defaults_of, find_model, label_of
from revisit_tools.models.foreign import check_answers, is_foreign
from revisit_tools.models.model import Model, Scope
from revisit_tools.models.parameters import PARAMETERS, flag_of
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.listing import listed
from revisit_tools.stream.record import Visit
from revisit_tools.tasks import TASKS
from revisit_tools.tasks.task import Task


@dataclass(frozen=True)
class Run:
    """One model with one value for each parameter, on one task."""

    label: str
    task: Task
    model: type[Model]
    settings: dict[str, Any]
    scope: Scope
    fill: bool

    def new_model(self, freeze_at: float | None) -> Model:
        model = self.model(**self.settings)
        model.task, model.scope, model.freeze_at = self.task.name, self.scope, freeze_at
        if is_foreign(self.model):
            check_answers(model)
        return model

    def attached(self, visit: Visit, field: str) -> list[Any]:
        """This run's offers, scores or reasons on a visit."""
        return list(visit.get(field, {}).get(self.task.name, {}).get(self.label, ()))


def plan_runs(
    models: Sequence[str | type[Model]], task: str | Sequence[str] | None, **parameters: Any
) -> list[Run]:
    """Every run that is asked for. A list of values for a parameter, or of tasks, is a sweep."""
    named = dict(map(_named, models or [DEFAULT_MODEL]))
    sweeps = {name: _listed(values) for name, values in parameters.items() if values is not None}
    for name, values in sweeps.items():
        if not (owners := [model for model in named.values() if name in defaults_of(model)]):
            raise UsageError(
                f"{flag_of(name)} is not a parameter of {' or '.join(named)}; see revisit models"
            )
        if name == "scope" or not all(map(is_foreign, owners)):
            _check_values(name, values)
    asked = _listed(task) if task else []
    if unknown := set(asked) - set(TASKS):
        raise UsageError(f"there is no task {min(unknown)!r}; choose from {', '.join(TASKS)}")
    own_tasks = list(dict.fromkeys(model.task for model in named.values() if model.task))
    return [
        run
        for name, model in named.items()
        for task in asked or ([model.task] if model.task else own_tasks or ["next"])
        for run in _sweep(name, model, TASKS[task], sweeps)
    ]


def _sweep(
    name: str, model: type[Model], task: Task, sweeps: dict[str, list[Any]]
) -> Iterator[Run]:
    if model.task and TASKS[model.task].before_start != task.before_start:
        raise UsageError(f"{name} is for the {model.task} task, not {task.name}; drop --task")
    defaults = defaults_of(model)
    for values in product(*(sweeps.get(key, [default]) for key, default in defaults.items())):
        settings = dict(zip(defaults, values, strict=True))
        changed = {key: value for key, value in settings.items() if value != defaults[key]}
        if changed.get("update") == "trail" and task.before_start:
            raise UsageError(f"{name} has no --update trail; use visit or session")
        scope, fill = settings.pop("scope"), settings.pop("fill")
        yield Run(label_of(name, changed), task, model, settings, scope, fill)


def _named(model: str | type[Model]) -> tuple[str, type[Model]]:
    if isinstance(model, str):
        return model.rpartition(":")[2], find_model(model)
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise UsageError(f"a model is a name or a subclass of Model, not {model!r:.60}")
    return model.__name__, model


def _listed(values: Any) -> list[Any]:
    return list(dict.fromkeys(listed(values)))


def _check_values(name: str, values: list[Any]) -> None:
    if not (parameter := PARAMETERS.get(name)):
        return
    for value in values:
        if not parameter.allowed(value) or value not in (parameter.choices or [value]):
            limits = parameter.limits or " or ".join(parameter.choices)
            raise UsageError(f"{flag_of(name)} must be {limits}, not {value}")
