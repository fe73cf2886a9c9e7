import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from revisit_tools.apps.history import read_history
from revisit_tools.cli.options import (
    Exclude,
    Form,
    Inputs,
    Output,
    User,
    Verbose,
    comma_list,
    date_option,
)
from revisit_tools.cli.output import be_verbose, drawn_by, emit, write
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.patterns import matcher
from revisit_tools.stream.streams import Stream

_BAR, _BAR_AND_MENU = 3, 12


class SuggestForm(StrEnum):
    JSONL = "jsonl"
    TABLE = "table"
    CSV = "csv"
    PLAIN = "plain"
    HTML = "html"


def command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A file, a store or a browser. Default: stdin, or the installed browsers.",
        ),
    ] = None,
    match: Annotated[
        list[str] | None,
        typer.Option("--match", "-m", metavar="WORDS", help="Only if title or URL has them all."),
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k",
            min=1,
            metavar="N",
            help=f"How many of each kind. Default: {_BAR}, and {_BAR_AND_MENU} on a start page.",
        ),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The page you are on. Default: the latest."),
    ] = None,
    at: Annotated[float | None, date_option("--at", "Suggest as of then. Default: now.")] = None,
    user: User = None,
    model: Annotated[
        str,
        typer.Option("--model", metavar="MODEL", help="One model, or two such as st-fr,pp-start."),
    ] = "suggest",
    exclude: Exclude = None,
    ignore: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Patterns to exclude, one a line. Default: revisit/ignore in your config folder.",
        ),
    ] = None,
    inputs: Inputs = None,
    output: Output = None,
    form: Annotated[
        SuggestForm | None,
        typer.Option("--as", help="plain: rows for fzf or rofi. html: a start page, as -o X.html."),
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Suggest your next activities, and pages of the current one.

    \b
    Examples:
      revisit demo person | revisit suggest --match news
      revisit suggest firefox -o ~/start.html
    """
    from revisit_tools.apps.links.suggest.links import suggest

    be_verbose(verbose)
    if form is None and output and output.suffix in (".html", ".htm"):
        form = SuggestForm.HTML
    links = suggest(
        _history([*(sources or ()), *(inputs or ())]),
        *comma_list("--model", model, str),
        k=k or (_BAR_AND_MENU if form is SuggestForm.HTML else _BAR),
        at=at,
        url=url,
        user=user,
        words=" ".join(match or ()).split(),
        exclude=[*(exclude or ()), *_ignored(ignore)],
    )
    if not links:
        cause = "try fewer words" if match else "it takes pages that you came back to"
        raise DataError(f"there is nothing to suggest; {cause}")
    if form is SuggestForm.HTML:
        from revisit_tools.render.pages import start_page

        write([start_page(links)], output)
    elif form is SuggestForm.PLAIN:
        from revisit_tools.render.text import tab_separated

        rows = ((link["url"], link["title"] or "", link["reason"]) for link in links)
        write(map(tab_separated, rows), output)
    else:
        emit([links], Form(form) if form else None, output, drawn_by("links", "suggestions_table"))


def _history(sources: list[str]) -> Stream:
    if not sources and sys.stdin.isatty():
        from revisit_tools.sources.reading.profiles import installed_histories

        if not (sources := list(map(str, installed_histories()))):
            raise DataError("no browser's history was found; name its file, or pipe visits in")
    try:
        return read_history(sources or ["-"])
    except FileNotFoundError as error:
        raise DataError(f"{error.filename}: no such file; words to look for go after -m") from None


def _ignored(named: Path | None) -> list[str]:
    from platformdirs import user_config_path

    path = named or user_config_path("revisit", appauthor=False) / "ignore"
    if not (named or path.exists()):
        return []
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    patterns = [pattern for line in lines if (pattern := line.partition("#")[0].strip())]
    try:
        matcher(patterns, any_case=True)
    except UsageError as error:
        raise DataError(f"{path}: {error}") from None
    return patterns
