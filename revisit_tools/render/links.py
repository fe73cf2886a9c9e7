"""Suggestions and recommendations as tables of links."""

from itertools import groupby
from operator import itemgetter

from rich.console import Group, RenderableType
from rich.text import Text

from revisit_tools.render.tables import ROWS_SHOWN, link, more_rows, new_table, plain
from revisit_tools.render.text import short_url
from revisit_tools.stream.record import Record

_HEADINGS = {"activity": "Next activities", "page": "Pages of the current activity"}


def suggestions_table(links: list[Record]) -> RenderableType:
    table = new_table("", "", "")
    table.show_header = False
    for kind, rows in groupby(links, itemgetter("kind")):
        table.add_section()
        table.add_row("", plain(_HEADINGS[kind], "bold"))
        for row in rows:
            lines = [link(text, row["url"]) for text in (row["title"], row["url"]) if text]
            lines[-1].stylize("dim" if len(lines) > 1 else "")
            table.add_row(str(row["rank"]), Text("\n").join(lines), plain(row["reason"]))
    return table


def recommendations_table(lists: list[Record]) -> RenderableType:
    table = new_table("after", "offer")
    for each in lists[:ROWS_SHOWN]:
        pages = Text("\n").join(link(short_url(url), url) for url in each["pages"])
        table.add_row(link(short_url(each["after"]), each["after"]), pages)
    return Group(table, *more_rows(len(lists) - ROWS_SHOWN))
