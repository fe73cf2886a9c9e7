"""Loading a user's own model from a file."""

import sys
from importlib import util
from pathlib import Path
from types import ModuleType

from revisit_tools.stream.errors import UsageError


def is_foreign(model: object) -> bool:
    return not model.__module__.startswith("revisit_tools.")


def import_file(path: Path) -> ModuleType:
    spec = util.spec_from_file_location(f"revisit_model_{path.stem}", path)
    if not (spec and spec.loader and path.is_file()):
        raise UsageError(f"there is no file {path}; name your model as FILE.py:CLASS")
    sys.path.append(str(path.absolute().parent))  # it may import the files beside it
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
