"""Scores as a table per task, and a sweep as a curve (SmartFavourites, Figure 4)."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from rich.console import Group, RenderableType

from revisit_tools.render.charts import curves
from revisit_tools.render.tables import new_table, plain
from revisit_tools.stream.record import Record

_GROUPINGS = ("user", "week", "position")
_FEWEST_POINTS = 3


def scores_picture(scores: list[Record]) -> RenderableType:
    parts: list[RenderableType] = []
    for task, grouped in groupby(scores, itemgetter("task")):
        rows = list(grouped)
        parts += [_table(task, rows), *_sweep(rows), ""]
    notes = ["success: the mean of the users' hit rates. pooled: hits over cases."]
    if any(_is_padded(row) for row in scores):
        notes.append("padded: the share of offers that only fill a place, from recent.")
    if against := next((row["against"] for row in scores if "against" in row), None):
        measure = scores[0]["measure"]
        notes.append(f"gain: {measure} less that of {against}. *: p < 0.05, paired and corrected.")
    return Group(*parts, *(plain(note, "dim") for note in notes))


def _table(task: str, rows: list[Record]) -> RenderableType:
    """What all rows share goes in the title, to leave the width for what differs."""
    varied = [f for f in ("k", "cases") if len({row[f] for row in rows}) > 1]
    title = [task]
    title += [] if "k" in varied else [f"k = {rows[0]['k']}"]
    title += [] if "cases" in varied else [f"{rows[0]['cases']:,} cases"]
    if not (grouping := [field for field in _GROUPINGS if field in rows[0]]):
        users = max(row["users"] for row in rows)
        title.append(f"{users:,} user{'s' * (users > 1)}")

    numbers: dict[str, Callable[[Record], str]] = {f: _count(f) for f in varied}
    tested = rows[0]["measure"]
    measures = [
        "success",
        "pooled",
        *["mrr"] * (not grouping),
        *["ndcg"] * (task == "item"),
        tested,
    ]
    for measure in measures:
        numbers |= {measure: _rate(measure)} | ({"95%": _interval} if measure == tested else {})
    if "precision" in rows[0]:
        numbers["prec."] = _rate("precision")
    if any(row["empty"] >= 0.005 for row in rows):
        numbers["empty"] = lambda row: f"{row['empty']:.0%}"
    if any(map(_is_padded, rows)):
        numbers["padded"] = lambda row: f"{row['padded']:.0%}"
    if task == "item" and not grouping:
        numbers["cover"] = lambda row: f"{row['coverage']:.0%}"
    if any("against" in row for row in rows):
        numbers["gain"] = _gain

    table = new_table(*grouping, "model", *numbers, numeric=numbers, title=", ".join(title))
    for row in rows:
        names = [plain(row[field]) for field in (*grouping, "model")]
        table.add_row(*names, *(cell(row) for cell in numbers.values()))
    return table


def _is_padded(row: Record) -> bool:
    return bool(row["padded"] >= 0.005)


def _count(field: str) -> Callable[[Record], str]:
    return lambda row: f"{row[field]:,}"


def _rate(field: str) -> Callable[[Record], str]:
    return lambda row: f"{row[field]:.3f}"


def _interval(row: Record) -> str:
    return "" if row["low"] is None else f"{row['low']:.2f}–{row['high']:.2f}"


def _gain(row: Record) -> str:
    return f"{row['difference']:+.3f}{'*' if row['p'] < 0.05 else ' '}" if "p" in row else ""


def _sweep(rows: list[Record]) -> Iterator[RenderableType]:
    """Success against the parameter that takes the most values, if it takes enough."""
    if any(field in rows[0] for field in _GROUPINGS):
        return
    by_parameter: defaultdict[str, defaultdict[str, list[tuple[float, float]]]]
    by_parameter = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for name, value in row["params"].items():
            if type(value) in (int, float):
                rest = [word for word in row["model"].split() if not word.startswith(f"{name}=")]
                by_parameter[name][f"{' '.join(rest)}, k = {row['k']}"].append(
                    (value, row["success"])
                )
    points = {name: max(map(len, series.values())) for name, series in by_parameter.items()}
    if points and points[name := max(points, key=points.__getitem__)] >= _FEWEST_POINTS:
        yield ""
        yield plain(f"success by {name}", "bold")
        swept = {key: each for key, each in by_parameter[name].items() if len(each) > 1}
        yield from map(plain, curves(dict(swept)))
