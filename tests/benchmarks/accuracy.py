"""The tables of docs/results.md, as Markdown: python -m tests.benchmarks.accuracy DATA [TABLE...]

blend is retrained without the set that it is scored on. It was designed on the visits before each
set's date below, and is scored on those from that date on.
"""

import gc
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import revisit_tools as rt
from revisit_tools.apps import blend_training
from revisit_tools.models.blend.model import Blend
from tests.benchmarks.timing import row, table

DATA = Path(sys.argv[1])
PEOPLE = {"bu": "1995-03-03", "webtrackr": "2019-05-28", "takeout": "2017-10-06"}
SITES = {"entree": "1999-03-01", "eshop": "2008-08-01"}
LOGS = {"blog": "2016-03-10"}
SINCE = {name: rt.parse_date(date) for name, date in (PEOPLE | SITES | LOGS).items()}

_ANY_TASK = ("recent", "frequent", "frecency", "most-visited")
_AFTER_A_VISIT = (*_ANY_TASK, "pp-co", "pp-seq", "pp-start", "pp-rules", "markov")
RIVALS = {
    "start": (*_ANY_TASK, "st-fr", "st-co", "st-rules"),
    "page": _AFTER_A_VISIT,
    "next": _AFTER_A_VISIT,
    "path": (*_AFTER_A_VISIT, "nb"),
}
# The paper's success rates, each at its best α, by the arguments that come closest to it.
PAPER = {
    ("start", 3): [
        ("recent", {}, 0.5010),
        ("st-fr", {"raw": True, "update": "session", "alpha": 0.9}, 0.5995),
        ("st-fr", {"raw": True, "alpha": 1.0}, 0.5247),
        ("st-fr", {"update": "session"}, 0.6015),
        ("st-fr", {"alpha": 0.95}, 0.5320),
        ("st-co", {"update": "session"}, 0.5888),
        ("st-co", {"alpha": 1.0}, 0.5233),
        ("st-rules", {}, None),
        ("frecency", {}, None),
        ("most-visited", {}, None),
    ],
    ("page", 3): [
        ("recent", {}, 0.4570),
        ("pp-co", {"update": "trail", "alpha": 0.45}, 0.6057),
        ("pp-co", {}, 0.7103),
        ("pp-seq", {"update": "trail", "alpha": 0.9}, 0.3041),
        ("pp-seq", {"alpha": 0.05}, 0.4116),
        ("pp-rules", {}, None),
    ],
    ("page", 1): [
        ("recent", {}, 0.2204),
        ("pp-co", {"update": "trail", "alpha": 0.2}, 0.4908),
        ("pp-co", {"alpha": 0.4}, 0.5419),
        ("pp-seq", {"update": "trail", "alpha": 1.0}, 0.1849),
        ("pp-seq", {"alpha": 0.05}, 0.2501),
    ],
}


@cache
def _visits(name):
    (path,) = DATA.glob(f"*/{name}.*.gz")
    return list(rt.visits_of(rt.trails(rt.ingest(path))))


def _first_100(name):
    seen = Counter()
    return [v for v in _visits(name) if seen.update([v["user"]]) or seen[v["user"]] <= 100]


def _held_out_models(task, folder):
    """For each set, a blend whose starting weights never saw it."""
    cases = {name: blend_training.cases_of(rt.batched(_visits(name)), task) for name in SINCE}
    synthetic, models = blend_training.synthetic_cases(task), {}
    for name in SINCE:
        weights = blend_training.train(task, [cases[n] for n in SINCE if n != name], synthetic)
        path = Path(folder, f"{task}-{name}.json")
        path.write_bytes(blend_training.as_json({task: weights}))
        models[name] = type("blend", (Blend,), {"starting_weights": path})
    return models


def _offers(visits, blend, task, freeze=None):
    stream = rt.predict(rt.batched(visits), blend, *RIVALS[task], task=task, freeze=freeze)
    if task != "start":
        stream = rt.predict(stream, "markov", task=task, scope="user", freeze=freeze)
        stream = rt.predict(stream, "pp-co", "frequent", task=task, scope="site", freeze=freeze)
    return list(stream)


def _comparison(task, name, scores, measure="success"):
    ours, *others = scores
    best = max(others, key=lambda each: each[measure])
    removed = (ours[measure] - best[measure]) / (1 - best[measure] or 1)
    interval = "" if ours["low"] is None else f"{ours['low']:.2f}–{ours['high']:.2f}"
    figures = f"{ours[measure]:.3f}", interval * (measure == "success")
    rival = f"`{best['model']}`", f"{best[measure]:.3f}"
    ratio = f"{ours[measure] / best[measure]:.2f}" if best[measure] else ""
    gains = ratio, f"{removed:.0%}", f"{best['p']:.3f}"
    return f"`{task}`", name, f"{ours['cases']:,}", *figures, *rival, *gains


def _blend_rows(task, name, model):
    def scored(offers, **options):
        return rt.score(offers, against="blend", **options)

    is_frozen = name in SITES
    offers = _offers(_visits(name), model, task, SINCE[name] if is_frozen else None)
    measure, label = ("pooled", f"{name}, frozen") if is_frozen else ("success", name)
    yield _comparison(task, label, scored(offers, since=SINCE[name]), measure)
    if task == "start" and name in PEOPLE:
        by_position = scored(offers, since=SINCE[name], by="position")
        first = [each for each in by_position if each["position"] == "first"]
        yield _comparison(task, f"{name}, sessions' first visits", first)
    if name in PEOPLE:
        early = scored(_offers(_first_100(name), model, task))
        yield _comparison(task, f"{name}, each user's first 100 visits", early)


def blend():
    columns = "`blend`", "95%", "Best other", "Its rate", "Ratio", "Misses removed", "p"
    table("blend", "Task", "Data", "Cases", *columns)
    for task in RIVALS:
        with TemporaryDirectory() as folder:
            for name, model in _held_out_models(task, folder).items():
                if name in PEOPLE or task in ("next", "path"):
                    for cells in _blend_rows(task, name, model):
                        row(*cells)


def smartfavourites():
    for (task, k), runs in PAPER.items():
        table(f"{task}, k = {k}", "`predict` arguments", "Paper", *PEOPLE, "No answer")
        for model, options, published in runs:
            asked = options | {"task": task, "k": k, "fill": [True, False]}
            scores = [rt.score(rt.predict(rt.batched(_visits(n)), model, **asked)) for n in PEOPLE]
            flags = "".join(
                f" --{key} {value}".removesuffix(" True") for key, value in options.items()
            )
            rates = (f"{filled['success']:.3f} / {bare['success']:.3f}" for filled, bare in scores)
            empty = mean(bare["empty"] for _, bare in scores)
            row(
                f"`{model}{flags}`", f"{published:.3f}" if published else "", *rates, f"{empty:.0%}"
            )


def time_influence():
    methods = ("probability", "rank", "em", "uniform", "latest")
    for name in SITES:
        records = rt.timeweights(rt.batched(_visits(name)))
        correlations = (f"r, `{method}`" for method in methods[:3])
        table(name, "Interval", *correlations, *(f"`{m}`" for m in methods), "Unstaged")
        for at in range(0, len(records), len(methods)):
            rows = records[at : at + len(methods)]
            trends = (f"{each['r']:+.2f}{'*' * (each['p'] < 0.05)}" for each in rows[:3])
            rates = [*(each["success"] for each in rows), rows[0]["unstaged"]]
            row(rows[0]["interval"], *trends, *(f"{rate:.3f}" for rate in rates))
        (best,) = [each for each in records if each["best"]]
        stages = next(each["stages"] for each in records if each["interval"] == 30)
        print(f"\nBest: {best['method']}, {best['interval']} days.")
        print(
            "Precision of each 30-day stage alone:", *(f"{s['precision']:.2f}" for s in stages[:6])
        )


if __name__ == "__main__":
    gc.disable()
    for each in (blend, smartfavourites, time_influence):
        if each.__name__ in (sys.argv[2:] or [each.__name__]):
            each()
