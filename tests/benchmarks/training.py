"""Rebuilds the weights that blend and suggest ship with. `make weights` runs this.

All data sets are replayed side by side, a few cases at a time, and all teach one network. A set
that ends begins again. Synthetic people and a synthetic site are always among them.
"""

import gc
import sys
import tempfile
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from revisit_tools import batched, ingest, parse_date, trails, visits_of
from revisit_tools.apps.demo.person import person_history
from revisit_tools.apps.demo.site import Site, site_log
from revisit_tools.models.blend.candidates import column_reasons
from revisit_tools.models.blend.network import OWN_ROWS, Network, random_weights
from revisit_tools.models.catalogue import find_model, own_tasks
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run
from revisit_tools.stream.jsonl import encode, from_lines
from revisit_tools.tasks import TASKS

TEST_SESSIONS_BEGIN = "2020-04-10"  # in the research benchmarks
NAMES = [
    f"{model} {task}"
    for model in ("blend", "suggest")
    for task in own_tasks(find_model(model)) or TASKS
]

_CASES = 200_000
_RATE, _INITIAL_ACCUMULATOR = 0.05, 0.1
_SHRINK = 1e-5  # of the weights, for each case
_CASES_A_TURN, _VISITS_A_BATCH = 24, 64
_MOST_PASSES = 8  # over a small set
_EAGER_CASES = 8000
_NEVER = 1e11


class Teacher(NamedTuple):
    """A data set, and how it is replayed."""

    batches: list
    share: float
    k: int = 3
    freeze: float | None = None


@cache
def batches_of(path):
    until = parse_date(TEST_SESSIONS_BEGIN) if path.parent.name == "benchmarks" else None
    return _in_small_batches(trails(ingest(path, until=until)))


@cache
def synthetic():
    people = [batched(person_history(4000, seed)) for seed in (101, 102, 103)]
    with tempfile.NamedTemporaryFile("w") as log:
        log.writelines(site_log(Site(lines=20_000, visitors=500, seed=101)))
        log.flush()
        return [_in_small_batches(trails(stream)) for stream in (*people, ingest(log.name))]


def _in_small_batches(stream):
    lines = encode(batched(visits_of(stream), _VISITS_A_BATCH))
    return [batch for chunk in lines for batch in from_lines([chunk]).batches]


def teachers(task, paths):
    """Long lists are for the tasks that can offer a user something new."""
    has_long_lists = not TASKS[task].revisits_only
    yield from (Teacher(batches, 0.1) for batches in synthetic())
    for path in paths:
        if path.parent.name == "benchmarks":
            if task in ("item", "next"):
                yield Teacher(batches_of(path), 2 if task == "item" else 0.3, k=20, freeze=_NEVER)
                yield Teacher(batches_of(path), 0.2)
        elif has_long_lists:
            yield Teacher(batches_of(path), 1)
            yield Teacher(batches_of(path), 0.2, k=10)
            yield Teacher(batches_of(path), 0.2, freeze=_NEVER)
        elif path.parent.name != "sites":  # whose visitors hardly ever come back
            yield Teacher(batches_of(path), 1 if path.parent.name == "people" else 0.3)


def train(name, paths, cases=_CASES):
    """The weights for one model and task, by row."""
    model, task = name.split()
    columns = list(column_reasons(TASKS[task]))
    network = Network.of(random_weights(len(columns)), _RATE, _INITIAL_ACCUMULATOR)
    pupil = type("Pupil", (find_model(model),), {"network": network, "eager_cases": _EAGER_CASES})
    run = Run(model, TASKS[task], pupil, {}, "site", fill=False)
    every = list(teachers(task, paths))
    lessons = [_lessons(run, teacher, network) for teacher in every]
    shares, rng = np.array([teacher.share for teacher in every]), np.random.default_rng(0)
    while network.cases[0] < cases and shares.any():
        chosen, before = rng.choice(len(every), p=shares / shares.sum()), network.cases[0]
        passes = next(lessons[chosen])
        if passes:  # a set that is small must not be learnt by heart
            shares[chosen] = every[chosen].share / (1 + passes) * (passes < _MOST_PASSES)
        network.weights[:] *= 1 - _SHRINK * (network.cases[0] - before)
    was_taught = (network.squares > _INITIAL_ACCUMULATOR).any(axis=1)
    rows = zip((*OWN_ROWS, *columns), network.averaged, was_taught, strict=True)
    return {row: weights.astype(float).round(3).tolist() for row, weights, taught in rows if taught}


def _lessons(run, teacher, network):
    """Each step teaches a few cases, and tells how often the set has been gone through."""
    for passes in count():
        replay, before = Replay([run], k=teacher.k, freeze=teacher.freeze), network.cases[0]
        for batch in teacher.batches:
            replay.feed(batch)
            if network.cases[0] - before >= _CASES_A_TURN:
                yield passes
                before = network.cases[0]
        yield passes + 1


def as_json(weights):
    """A row of numbers a line."""
    return orjson.dumps(weights).replace(b"],", b"],\n").replace(b":{", b":{\n") + b"\n"


if __name__ == "__main__":
    gc.disable()
    sets = sorted(Path(sys.argv[1]).glob("*/*.gz"))
    sys.stdout.buffer.write(as_json({name: train(name, sets) for name in NAMES}))
