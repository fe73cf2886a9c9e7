from typing import Annotated

import typer

from revisit_tools.cli.options import (
    As,
    Inputs,
    Output,
    Since,
    Sources,
    Until,
    User,
    Verbose,
    read_sources,
)
from revisit_tools.cli.output import be_verbose, drawn_by, emit
from revisit_tools.stream.errors import DataError


def command(
    sources: Sources = None,
    user: User = None,
    session: Annotated[
        int | None, typer.Option(metavar="N", help="Only sessions with this number.")
    ] = None,
    since: Since = None,
    until: Until = None,
    last: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many of the latest sessions to show.")
    ] = 5,
    inputs: Inputs = None,
    output: Output = None,
    form: As = None,
    verbose: Verbose = False,
) -> None:
    """Show sessions and trails as a tree, with offers and hits.

    \b
    Example:
      revisit demo person | predict st-fr | revisit show --last 2 --as table
    """
    from revisit_tools.apps.overview.show import show

    be_verbose(verbose)
    visits = read_sources(sources, inputs)
    sessions = show(visits, last=last, user=user, session=session, since=since, until=until)
    if not sessions:
        raise DataError("no visit to show; revisit stats gives the dates, and --by user the users")
    emit([sessions], form, output, drawn_by("sessions", "sessions_tree"))
