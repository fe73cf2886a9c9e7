"""From the models, tasks and parameter values that were asked for, to the runs to replay."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any, TypeAlias

from revisit_tools.models import DEFAULT_MODEL
from revisit_tools.models.catalogue import (
    can_do,
    checked_class,
    defaults_of,
    find_model,
    label_of,
    own_tasks,
)
from revisit_tools.models.foreign import is_foreign
from revisit_tools.models.model import Described, Model, Scope
from revisit_tools.models.parameters import PARAMETERS, flag_of
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.listing import listed
from revisit_tools.tasks import TASKS
from revisit_tools.tasks.task import Task

ModelChoice: TypeAlias = str | type[Described] | Model


@dataclass(frozen=True)
class Run:
    """One model with one value for each parameter, on one task."""

    label: str
    task: Task
    model: type[Described] | Model
    settings: dict[str, Any]
    scope: Scope
    fill: bool

    def new_model(self) -> Any:
        if isinstance(self.model, type):
            return self.model(**self.settings)
        return self.model if self.scope == "site" else deepcopy(self.model)


def plan_runs(
    models: Sequence[ModelChoice], task: str | Sequence[str] | None, **parameters: Any
) -> list[Run]:
    """Every run that is asked for. A list of values for a parameter, or of tasks, is a sweep."""
    named = _by_name(models or [DEFAULT_MODEL])
    sweeps = {name: _listed(values) for name, values in parameters.items() if values is not None}
    for name, values in sweeps.items():
        if not (owners := [model for model in named.values() if name in _defaults(model)]):
            raise UsageError(
                f"{flag_of(name)} is not a parameter of {' or '.join(named)}; see revisit models"
            )
        if name == "scope" or not all(map(is_foreign, owners)):
            _check_values(name, values)
    asked = _listed(task) if task else []
    if unknown := set(asked) - set(TASKS):
        raise UsageError(f"there is no task {min(unknown)!r}; choose from {', '.join(TASKS)}")
    all_tasks = list(dict.fromkeys(chain.from_iterable(map(own_tasks, named.values()))))
    runs: list[Run] = []
    for name, model in named.items():
        tasks = asked or own_tasks(model) or all_tasks or ["next"]
        first, *others = (run for each in tasks for run in _sweep(name, model, TASKS[each], sweeps))
        # An instance can serve one run only.
        runs += [first, *(replace(run, model=deepcopy(model)) for run in others)]
    return runs


def _sweep(
    name: str, model: type[Described] | Model, task: Task, sweeps: dict[str, list[Any]]
) -> Iterator[Run]:
    if not can_do(model, task.name):
        own = " or ".join(own_tasks(model))
        raise UsageError(f"{name} is for the {own} task, not {task.name}; drop --task")
    defaults = _defaults(model)
    for values in product(*(sweeps.get(key, [default]) for key, default in defaults.items())):
        settings = dict(zip(defaults, values, strict=True))
        changed = {key: value for key, value in settings.items() if value != defaults[key]}
        if changed.get("update") == "trail" and task.before_start:
            raise UsageError(f"{name} has no --update trail; use visit or session")
        scope, fill = settings.pop("scope"), settings.pop("fill")
        yield Run(label_of(name, changed), task, model, settings, scope, fill)


def _by_name(models: Sequence[ModelChoice]) -> dict[str, type[Described] | Model]:
    named: dict[str, type[Described] | Model] = {}
    for model in models:
        if isinstance(model, str):
            named[model.rpartition(":")[2]] = find_model(model)
        elif isinstance(model, Model):
            name = label_of(type(model).__name__, _changed_in(model))
            named[f"{name} #{len(named) + 1}" if name in named else name] = model
        else:
            model = checked_class(model, f"a model that is no name, like {model!r:.60},")
            named[model.__name__] = model
    return named


def _changed_in(model: Model) -> dict[str, Any]:
    defaults = defaults_of(type(model))
    own = {key: getattr(model, key, default) for key, default in defaults.items()}
    return {k: v for k, v in own.items() if isinstance(v, str | int | float) and v != defaults[k]}


def _defaults(model: type[Described] | Model) -> dict[str, Any]:
    """An instance has its own parameters already."""
    return (
        defaults_of(model)
        if isinstance(model, type)
        else {"scope": model.scope, "fill": model.fills}
    )


def _listed(values: Any) -> list[Any]:
    return list(dict.fromkeys(listed(values)))


def _check_values(name: str, values: list[Any]) -> None:
    if not (parameter := PARAMETERS.get(name)):
        return
    for value in values:
        if not parameter.allowed(value) or value not in (parameter.choices or [value]):
            limits = parameter.limits or " or ".join(parameter.choices)
            raise UsageError(f"{flag_of(name)} must be {limits}, not {value}")
