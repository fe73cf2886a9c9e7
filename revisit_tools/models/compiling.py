"""Numba, with its machine code cached where a read-only install can keep it."""

import logging
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def compiled(function: F) -> F:
    """Compile on first call, and keep the result for later runs."""
    config = cast(Any, numba).config
    chosen = config.CACHE_DIR
    config.CACHE_DIR = _cache_folder(chosen, Path(function.__code__.co_filename).parent)
    try:
        return cast(F, numba.njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # no folder at all can be written to
        return cast(F, numba.njit(error_model="numpy")(function))
    finally:
        config.CACHE_DIR = chosen


@cache
def _cache_folder(chosen: str, package: Path) -> str:
    """Numba misses changes to callees in other files, so the name covers the whole package."""
    digest = blake2b(digest_size=8)
    for source in sorted(package.glob("*.py")):
        digest.update(source.read_bytes())
    return str(Path(chosen or user_cache_path("revisit")) / f"{package.name}-{digest.hexdigest()}")


class _Notice(event.Listener):
    said = False

    def on_start(self, event: Any) -> None:
        if not self.said:
            log.info("compiling the model; this takes some seconds, on the first run only")
        self.said = True

    def on_end(self, event: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]
