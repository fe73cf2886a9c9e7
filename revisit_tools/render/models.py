"""The table of models and tasks."""

from rich.console import Group, RenderableType

from revisit_tools.models.parameters import flag_of
from revisit_tools.render.tables import new_table, plain
from revisit_tools.stream.record import Record
from revisit_tools.tasks import TASKS


def models_table(models: list[Record]) -> RenderableType:
    table = new_table("model", "task", "scope", "ranks by", "parameters")
    for model in models:
        flags = [
            flag_of(name) if default is None or default is False else f"{flag_of(name)} {default}"
            for name, default in model["params"].items()
            if name not in ("scope", "fill")
        ]
        cells = (model["model"], model["task"], model["params"]["scope"], model["about"])
        table.add_row(*map(plain, cells), "\n".join(flags))
    tasks = new_table("task", "asks")
    for task in TASKS.values():
        tasks.add_row(task.name, task.question)
    return Group(table, "", tasks, "", "Every model also takes --scope and --no-fill.")
