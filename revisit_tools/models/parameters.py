"""The models' parameters. One name means one thing, and becomes one flag of `predict`."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any


@dataclass(frozen=True)
class Parameter:
    kind: type
    help: str
    allowed: Callable[[Any], bool] = lambda value: True
    limits: str = ""
    choices: tuple[str, ...] = ()


def _at_least(least: int, help: str) -> Parameter:
    return Parameter(int, help, lambda value: value >= least, f"{least} or more")


PARAMETERS = {
    "scope": Parameter(str, "A model per user, or one for everyone.", choices=("user", "site")),
    "fill": Parameter(bool, "Fill empty places with the user's latest URLs."),
    "alpha": Parameter(
        float, "The share of a count that survives a decay.", lambda a: 0 <= a <= 1, "from 0 to 1"
    ),
    "update": Parameter(str, "When counts are added.", choices=("visit", "trail", "session")),
    "decay_per": Parameter(str, "When counts decay.", choices=("trail", "session")),
    "raw": Parameter(bool, "Count starts as they are, without damping repeats."),
    "window": _at_least(1, "How far apart two URLs may be and still count as a pair."),
    "symmetric": Parameter(bool, "Count pairs in both directions."),
    "length": _at_least(2, "The visits in a sequence."),
    "support": _at_least(1, "The sets in which a rule must hold."),
    "smoothing": Parameter(
        float, "The weight of the prior, in visits.", lambda mu: 0 < mu < inf, "above 0"
    ),
    "weights": Parameter(str, "A file of stage weights, written by timeweights."),
    "untrained": Parameter(bool, "Start from random weights instead of the shipped ones."),
    "seed": Parameter(int, "The seed of the draws."),
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
