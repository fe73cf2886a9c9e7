"""The text of --help, without the Python types that typer would put in it."""

import re
from typing import Any

from typer.core import TyperCommand

HELP_FLAGS = ["--help", "-h"]


class Command(TyperCommand):
    def get_short_help_str(self, limit: int = 0) -> str:
        return (self.help or "").partition("\n")[0]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            if rows := self.rows(ctx, kind):
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl(rows)

    def rows(self, ctx: Any, kind: str) -> list[tuple[str, str]]:
        """Each argument or option as it is written, such as `-o, --output FILE`, with its help."""
        records = (
            p.get_help_record(ctx) for p in self.get_params(ctx) if p.param_type_name == kind
        )
        return [
            (re.sub(r" <list\[str\]>|[<>]", "", term), re.sub(r"; x>=\d+|  \[x>=\d+\]", "", help))
            for term, help in filter(None, records)
        ]
