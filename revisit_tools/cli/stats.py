from typing import Annotated, Literal

import typer

from revisit_tools.cli.options import As, Inputs, Output, Sources, Top, Verbose, read_sources
from revisit_tools.cli.output import be_verbose, drawn_by, emit


def command(
    sources: Sources = None,
    by: Annotated[
        Literal["user"] | None, typer.Option(help="One row per user, instead of the overview.")
    ] = None,
    top: Top = 10,
    inputs: Inputs = None,
    output: Output = None,
    form: As = None,
    verbose: Verbose = False,
) -> None:
    """Count users, sessions, trails and revisits.

    Also shows how far back revisits reach, and the pages where sessions begin and end.

    \b
    Example:
      revisit demo person | revisit stats
    """
    from revisit_tools.apps.overview.stats import stats, user_stats

    be_verbose(verbose)
    visits = read_sources(sources, inputs)
    if by:
        emit([user_stats(visits)], form, output)
    else:
        emit([[stats(visits, top=top)]], form, output, drawn_by("stats", "stats_picture"))
