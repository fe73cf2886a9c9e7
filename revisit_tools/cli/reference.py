"""The command reference, which is every --help on one page. `make reference` runs this."""

from typing import Any

import typer

from revisit_tools.cli.help import HELP_FLAGS
from revisit_tools.cli.main import BARE_NAMES, build_app

_INTRODUCTION = f"""# Command reference

Made from `--help` by `make reference`. These commands are also installed under their bare names:
{", ".join(f"`{name}`" for name in BARE_NAMES)}.
The [guide](guide.md#rules-that-all-commands-follow) has the rules that they all share.
"""


def reference() -> str:
    group: Any = typer.main.get_command(build_app())
    sections = [_INTRODUCTION]
    for name, command in group.commands.items():
        context = typer.Context(
            command, info_name=f"revisit {name}", terminal_width=100, help_option_names=HELP_FLAGS
        )
        sections.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    print(reference(), end="")
