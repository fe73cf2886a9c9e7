import logging
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from revisit_tools.cli.model_options import K, parse_sweeps, with_model_parameters
from revisit_tools.cli.options import Exclude, Form, Inputs, Output, Sources, Verbose, read_sources
from revisit_tools.cli.output import be_verbose, drawn_by, emit, write
from revisit_tools.models import DEFAULT_MODEL
from revisit_tools.stream.errors import UsageError
from revisit_tools.stream.record import Record

log = logging.getLogger(__name__)


class RecommendForm(StrEnum):
    JSONL = "jsonl"
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


@partial(with_model_parameters, without=("scope", "fill"))
def command(
    sources: Sources = None,
    after: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Only after this page; repeat it to give a longer path."),
    ] = None,
    k: K = 3,
    model: Annotated[
        str, typer.Option("--model", metavar="MODEL", help="Any model but those of the start task.")
    ] = DEFAULT_MODEL,
    min_visitors: Annotated[
        int, typer.Option(min=1, metavar="N", help="Only pages that this many visitors reached.")
    ] = 5,
    exclude: Exclude = None,
    rules: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write Speculation Rules here instead, a file per page."),
    ] = None,
    inputs: Inputs = None,
    output: Output = None,
    form: Annotated[
        RecommendForm | None,
        typer.Option("--as", help="json: one object from page to pages, as -o X.json."),
    ] = None,
    verbose: Verbose = False,
    **parameters: Any,
) -> None:
    """List the pages that a site should offer after each page.

    The lists are fit to publish: they hold no rarely visited, login, admin or one-time URLs.

    \b
    Examples:
      revisit demo site | ingest | revisit recommend --after /
      ingest access.log* | revisit recommend --rules /var/www/rules
    """
    from revisit_tools.apps.links.recommend import recommend

    be_verbose(verbose)
    if rules and (after or output or form):
        raise UsageError("--rules writes a file for every page; drop --after, -o and --as")
    visits = read_sources(sources, inputs)
    recommender: Callable[..., list[Record]] = partial(
        recommend,
        model=model,
        k=k,
        min_visitors=min_visitors,
        exclude=exclude or (),
        **parse_sweeps(**parameters),
    )
    if rules:
        from revisit_tools.apps.links.prefetch import describe, write_rules

        log.info("%s", describe(write_rules(visits, rules, recommender)))
        return
    lists = recommender(visits, after=after or ())
    if after and not lists[0]["pages"]:
        log.info("too few visitors went on from %s, or it is not fit to publish", after[-1])
    if form is RecommendForm.JSON or (form is None and output and output.suffix == ".json"):
        by_page = {each["after"]: each["pages"] for each in lists}
        write([orjson.dumps(by_page, option=orjson.OPT_APPEND_NEWLINE)], output, public=True)
    else:
        emit(
            [lists],
            Form(form) if form else None,
            output,
            drawn_by("links", "recommendations_table"),
            public=True,
        )
