"""The named columns of the table of features. In each, 0 means "nothing to say"."""

import dis
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from revisit_tools.models.engine.compiling import vectorized

F = TypeVar("F", bound=Callable[..., None])

# The network takes columns four at a time, and skips those that are all 0.
GROUP = 4
_BITS_OF_ONE, _PER_BIT = 127 << 23, np.log(2) / 3 / (1 << 23)
_A_YEAR = 5.8  # in seconds, as `log_count` has it

REASONS: dict[str, str] = {}  # by column, in order: what it says if it is why a URL is offered


def features(reason: str = "") -> Callable[[F], F]:
    """Make a column of each field that the function assigns to."""

    def register(function: F) -> F:
        steps = dis.get_instructions(function)
        REASONS.update({step.argval: reason for step in steps if step.opname == "STORE_ATTR"})
        while len(REASONS) % GROUP:
            REASONS[f"unused {len(REASONS)}"] = ""
        return vectorized(function)

    return register


@vectorized
def log_count(value: float) -> Any:
    """About ln(1 + value) / 3, which brings counts to the scale of 1.

    A float's bits are its base-2 logarithm, with straight lines between the powers of two. That
    serves a feature as well as the true one, for a tenth of the time.
    """
    return (np.float32(1 + value).view(np.int32) - _BITS_OF_ONE) * _PER_BIT


@vectorized
def freshness(seconds: float) -> Any:
    """1 for just now, 1/2 for an hour or two ago, and 0 from about a year on."""
    return max(0.0, 1 - log_count(seconds) * (1 / _A_YEAR))
