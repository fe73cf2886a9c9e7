"""Rebuilds the weights that blend ships with.

    python -m revisit_tools.apps.blend_training HISTORY_OR_LOG... > weights.json

Each file is one data set. Synthetic people and a synthetic site are always added.
"""

import sys
import tempfile
from collections.abc import Iterable
from functools import cached_property
from typing import TypeAlias

import numpy as np
import orjson
from numpy.typing import NDArray

from revisit_tools.apps.demo.person import person_history
from revisit_tools.apps.demo.site import Site, site_log
from revisit_tools.models.blend.features import column_reasons
from revisit_tools.models.blend.model import Blend
from revisit_tools.models.blend.network import Floats, Network
from revisit_tools.models.blend.ranker import Ranker
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run
from revisit_tools.segment.trails import with_trails
from revisit_tools.store.ingest import ingest
from revisit_tools.stream.jsonl import batched
from revisit_tools.stream.record import Stream
from revisit_tools.tasks import TASKS

Case: TypeAlias = tuple[NDArray[np.float16], NDArray[np.bool_]]

HIDDEN_UNITS = 48
STEPS = 200_000
RATE, CAUTION = 0.05, 0.1
SHRINK = 1e-3  # of the weights, every hundred steps
_SYNTHETIC_SHARE = 0.3


def cases_of(stream: Stream, task: str) -> list[Case]:
    """What blend would learn from in this stream. None of it depends on the weights."""
    cases: list[Case] = []

    class Recording(Ranker):
        eager_cases = 8000

        def learn(self, features: Floats, hits: NDArray[np.bool_]) -> None:
            cases.append((features.astype(np.float16), hits))

    class Recorder(Blend):
        @cached_property
        def ranker(self) -> Ranker:
            return Recording(task, _random_weights(task))

    replay = Replay([Run("blend", TASKS[task], Recorder, {}, "site", fill=False)])
    for batch in with_trails(stream):
        replay.feed(batch, offering=False)
    return cases


def synthetic_cases(task: str) -> list[Case]:
    cases = [
        case
        for seed in (101, 102, 103)
        for case in cases_of(batched(person_history(4000, seed)), task)
    ]
    with tempfile.NamedTemporaryFile("w") as log:
        log.writelines(site_log(Site(lines=20_000, visitors=500, seed=101)))
        log.flush()
        return cases + cases_of(ingest(log.name), task)


def train(task: str, real: Iterable[list[Case]], synthetic: list[Case]) -> Floats:
    """Draws each set about equally often, so that the largest does not decide; small ones less."""
    sets = [*filter(None, real), synthetic]
    shares = np.minimum(np.sqrt([len(cases) for cases in sets]), 70)
    shares[-1] *= _SYNTHETIC_SHARE
    rng, network = np.random.default_rng(0), Network(_random_weights(task), RATE, CAUTION)
    steps = min(STEPS, 10 * sum(map(len, sets)))
    for step, chosen in enumerate(rng.choice(len(sets), steps, p=shares / shares.sum())):
        features, hits = sets[chosen][rng.integers(len(sets[chosen]))]
        network.learn(features.astype(np.float32), hits)
        if step % 100 == 0:
            network.weights *= 1 - SHRINK * (1 - step / steps)
    return network.weights


def _random_weights(task: str) -> Floats:
    shape = len(column_reasons(task)) + 1, HIDDEN_UNITS
    return np.random.default_rng(0).normal(0, 0.1, shape).astype(np.float32)


def as_json(weights: dict[str, Floats]) -> bytes:
    """By task, a row of numbers a line."""
    rounded = {task: rows.astype(float).round(3).tolist() for task, rows in weights.items()}
    return orjson.dumps(rounded).replace(b"],", b"],\n") + b"\n"


if __name__ == "__main__":
    trained = {
        task: train(
            task, [cases_of(ingest(path), task) for path in sys.argv[1:]], synthetic_cases(task)
        )
        for task in TASKS
    }
    sys.stdout.buffer.write(as_json(trained))
