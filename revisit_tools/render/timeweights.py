"""Stage weights as charts: Figures 2 to 6 and Tables 1 and 3 of Chi, Tsao and Kuo."""

from collections.abc import Callable

from rich.console import Group, RenderableType

from revisit_tools.render.charts import bar, curves
from revisit_tools.render.tables import more_rows, new_table, plain
from revisit_tools.stream.record import Record

_LEARNT = ("probability", "rank", "em")
_STAGES_SHOWN = 24


def timeweights_picture(records: list[Record], verdict: str) -> RenderableType:
    by_interval: dict[int, dict[str, Record]] = {}
    for record in records:
        by_interval.setdefault(record["interval"], {})[record["method"]] = record
    best = next(record for record in records if record["best"])
    return Group(
        _weights(by_interval[best["interval"]]),
        "",
        _by_interval("Correlation of weight with time (*: p < 0.05)", by_interval, _LEARNT, _r),
        *_correlation_curves(by_interval),
        "",
        _by_interval(
            f"Success from {best['trial_until']} on, fitted before it (*: the choice)",
            by_interval,
            (*by_interval[best["interval"]], "unstaged"),
            _success,
        ),
        "",
        plain(verdict, "bold"),
    )


def _weights(methods: dict[str, Record]) -> RenderableType:
    first = methods[_LEARNT[0]]
    since = first["reference"]["since"]
    title = f"Weights of {first['interval']}-day stages, by the days since {since}"
    table = new_table("from", "visits", "prec.", *_LEARNT, numeric=("visits", "prec."), title=title)
    largest = max(max(methods[method]["weights"]) for method in _LEARNT)
    for index, stage in enumerate(first["stages"][:_STAGES_SHOWN]):
        weights = [methods[method]["weights"][index] for method in _LEARNT]
        table.add_row(
            stage["since"][:10],
            f"{stage['visits']:,}",
            _number(stage["precision"]),
            *(f"{weight:.3f} {bar(weight / largest, 10)}" for weight in weights),
        )
    return Group(table, *more_rows(len(first["stages"]) - _STAGES_SHOWN))


def _by_interval(
    title: str,
    by_interval: dict[int, dict[str, Record]],
    methods: tuple[str, ...],
    cell: Callable[[dict[str, Record], str], str],
) -> RenderableType:
    columns = [f"{interval}d " for interval in by_interval]
    table = new_table("method", *columns, numeric=columns)
    for method in methods:
        table.add_row(method, *(cell(records, method) for records in by_interval.values()))
    return Group(plain(title, "bold"), table)


def _r(records: dict[str, Record], method: str) -> str:
    r, p = records[method]["r"], records[method]["p"]
    return "" if r is None else f"{r:+.3f}{'*' if p < 0.05 else ' '}"


def _success(records: dict[str, Record], method: str) -> str:
    if method == "unstaged":
        return _number(records["uniform"]["unstaged"]) + " "
    return _number(records[method]["success"]) + ("*" if records[method]["best"] else " ")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _correlation_curves(by_interval: dict[int, dict[str, Record]]) -> list[RenderableType]:
    series = {
        method: [(days, rs[method]["r"]) for days, rs in by_interval.items() if rs[method]["r"]]
        for method in _LEARNT
    }
    if max(map(len, series.values())) < 3:
        return []
    return ["", *map(plain, curves(dict(series), height=8))]
