"""A user's own model: loading it from a file, and checking what it answers."""

import sys
from collections.abc import Collection, Mapping
from importlib import util
from math import isnan
from pathlib import Path
from types import ModuleType

from revisit_tools.models.model import Model, Scores
from revisit_tools.stream.errors import UsageError
from revisit_tools.tasks.context import Context


def is_foreign(model: type[Model]) -> bool:
    return not model.__module__.startswith("revisit_tools.")


def import_file(path: Path) -> ModuleType:
    spec = util.spec_from_file_location(f"revisit_model_{path.stem}", path)
    if not (spec and spec.loader and path.is_file()):
        raise UsageError(f"there is no file {path}; name your model as FILE.py:CLASS")
    sys.path.append(str(path.absolute().parent))  # it may import the files beside it
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def check_answers(model: Model) -> None:
    """From now on, scores that cannot be ranked are an error rather than a wrong order."""
    unchecked = model.scores

    def scores(context: Context, k: int, barred: Collection[str]) -> Scores | None:
        answer = unchecked(context, k, barred)
        if answer is None or _is_rankable(answer):
            return answer
        raise UsageError(
            f"{type(model).__name__}.scores must give a dict from URLs to numbers other than NaN, "
            f"not {answer!r:.100}"
        )

    model.scores = scores  # type: ignore[method-assign]


def _is_rankable(answer: object) -> bool:
    try:
        return isinstance(answer, Mapping) and not any(map(isnan, answer.values()))
    except TypeError:
        return False
