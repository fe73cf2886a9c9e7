"""Paths as a table."""

from rich.console import Group, RenderableType

from revisit_tools.render.tables import new_table, plain
from revisit_tools.render.text import short_steps
from revisit_tools.stream.record import Record

_NUMBERS = ("count", "users", "length")


def paths_table(paths: list[Record]) -> RenderableType:
    table = new_table(*_NUMBERS, "path", numeric=_NUMBERS)
    for path in paths:
        steps = plain(" → ".join(short_steps(path["path"])))
        table.add_row(*(f"{path[field]:,}" for field in _NUMBERS), steps)
    return table if paths else Group()
