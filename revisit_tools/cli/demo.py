from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

import typer

from revisit_tools.apps.demo.person import person_history
from revisit_tools.apps.demo.site import Site, site_log
from revisit_tools.cli.options import As, Output
from revisit_tools.cli.output import emit, write
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.streams import batched

_VISITS = 10_000


class Kind(StrEnum):
    PERSON = "person"
    SITE = "site"


def _site_option(name: str, help: str, **limits: Any) -> Any:
    return typer.Option(
        metavar="N", help=f"site: {help}  [default: {getattr(Site, name)}]", **limits
    )


def command(
    kind: Annotated[
        Kind, typer.Argument(metavar="KIND", help="A person's visits, or a site's raw log.")
    ],
    visits: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help=f"person: how many visits.  [default: {_VISITS}]"),
    ] = None,
    lines: Annotated[int | None, _site_option("lines", "how many lines.", min=0)] = None,
    visitors: Annotated[int | None, _site_option("visitors", "most visitors.", min=1)] = None,
    pages: Annotated[int | None, _site_option("pages", "distinct pages.", min=1)] = None,
    days: Annotated[float | None, _site_option("days", "days covered.", min=0.01)] = None,
    session_pages: Annotated[
        float | None, _site_option("session_pages", "mean pages in a session.", min=1)
    ] = None,
    drift: Annotated[
        float | None, _site_option("drift", "share of pages relinked daily.", min=0, max=1)
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Another seed, another person or site.")
    ] = 0,
    output: Output = None,
    form: As = None,
) -> None:
    """Make up synthetic data to try the commands on.

    \b
    Example:
      revisit demo person | predict st-fr recent | score
      revisit demo site --lines 5000 | ingest | revisit stats
    """
    shape = {"lines": lines, "visitors": visitors, "pages": pages, "days": days}
    shape |= {"session_pages": session_pages, "drift": drift}
    given: dict[str, Any] = {name: value for name, value in shape.items() if value is not None}
    if kind is Kind.PERSON:
        if given:
            raise UsageError("that option is for demo site; a person has --visits and --seed")
        emit(batched(person_history(_VISITS if visits is None else visits, seed)), form, output)
    elif visits is not None or form:
        raise UsageError("demo site writes a raw log; size it with --lines and pipe it to ingest")
    else:
        log = site_log(Site(seed=seed, **given))
        write(iter(lambda: "".join(islice(log, 1000)).encode(), b""), output)
