"""The look that all tables share, and the table of any records."""

import io
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import orjson
from rich import box
from rich.console import Console, Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from revisit_tools.render.text import href, printable
from revisit_tools.stream.record import Record
from revisit_tools.stream.times import format_time

ROWS_SHOWN = 20
_WIDTH_IN_A_FILE = 120


def plain(text: str, style: str = "") -> Text:
    """Users' text as a cell or a line: never markup, never an escape sequence."""
    return Text(printable(text), style=style)


def link(text: str, url: str) -> Text:
    """Text that opens the URL in terminals that have links."""
    return Text(printable(text), style=Style(link=href(url)))


def new_table(*headers: str, numeric: Collection[str] = (), title: str = "") -> Table:
    """An empty table. Numbers keep their width; text gives way."""
    table = Table(
        title=plain(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for header in headers:
        if header in numeric:
            table.add_column(plain(header), justify="right", no_wrap=True)
        else:
            table.add_column(plain(header), overflow="fold")
    return table


def records_table(records: Iterable[Record]) -> RenderableType:
    """The first records, a column per field, and how many more there are."""
    rest = iter(records)
    rows = [_flatten(record) for record in islice(rest, ROWS_SHOWN)]
    fields = list(dict.fromkeys(field for row in rows for field in row))
    numeric = {field for row in rows for field, value in row.items() if not isinstance(value, str)}
    table = new_table(*fields, numeric=numeric | {"time (UTC)"})
    for row in rows:
        table.add_row(*(_cell(row.get(field, "")) for field in fields))
    return Group(table, *more_rows(sum(1 for _ in rest))) if rows else Group()


def more_rows(count: int) -> list[Text]:
    """The line that says how many rows were left out, if any were."""
    return [plain(f"… and {count:,} more; --as jsonl shows all", "dim")] if count > 0 else []


def draw(picture: RenderableType, *, on_terminal: bool) -> bytes:
    text = io.StringIO()
    Console(
        file=text,
        force_terminal=on_terminal,
        width=None if on_terminal else _WIDTH_IN_A_FILE,
        markup=False,
        emoji=False,
        highlight=False,
    ).print(picture)
    return text.getvalue().encode()


def _flatten(record: Record) -> Record:
    """Fold the fields that say little into few columns, to leave room for the URLs."""
    row = {"time (UTC)": format_time(record["ts"])} if "ts" in record else {}
    for field, value in record.items():
        if value is None or field in ("ts", "title", "referrer", "padded", "scores", "reasons"):
            continue
        if field == "start":
            row[field] = "yes" if value else ""
        elif field == "offers":
            row.pop("transition", None)
            row.pop("session", None)
            row.pop("start", None)
            row[field] = "; ".join(
                f"{label}: {' '.join(urls or ())}"
                for by_model in value.values()
                for label, urls in (by_model or {}).items()
            )
        else:
            row[field] = orjson.dumps(value).decode() if isinstance(value, dict | list) else value
    return row


def _cell(value: Any) -> Text:
    cell = plain(f"{value:.3f}" if isinstance(value, float) else str(value))
    cell.no_wrap, cell.overflow = True, "ellipsis"
    return cell
