from typing import Annotated, Any

import typer

from revisit_tools.cli.model_options import (
    Freeze,
    K,
    Models,
    Tasks,
    parse_sweeps,
    with_model_parameters,
)
from revisit_tools.cli.options import As, Inputs, Output, Verbose, read_visits
from revisit_tools.cli.output import be_verbose, emit


@with_model_parameters
def command(
    models: Models = None,
    task: Tasks = None,
    k: K = 3,
    freeze: Freeze = None,
    scores: Annotated[bool, typer.Option("--scores", help="Add each offer's score.")] = False,
    reasons: Annotated[bool, typer.Option("--reasons", help="Add why each is offered.")] = False,
    inputs: Inputs = None,
    output: Output = None,
    form: As = None,
    verbose: Verbose = False,
    **parameters: Any,
) -> None:
    """Replay visits, and add what models would have offered.

    A parameter applies to each named model that has it, and a comma list runs every value in one
    pass. `revisit models` lists them with their defaults.

    \b
    Example:
      revisit demo person | predict st-fr recent --alpha 0.5,0.75,1 | score
    """
    from revisit_tools.models.replay import predict

    be_verbose(verbose)
    offered = predict(
        read_visits(inputs),
        *models or (),
        k=k,
        freeze=freeze,
        scores=scores,
        reasons=reasons,
        **parse_sweeps(task=task, **parameters),
    )
    emit(offered, form, output)
