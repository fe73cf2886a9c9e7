from revisit_tools.cli.options import As, Output
from revisit_tools.cli.output import emit


def command(output: Output = None, form: As = None) -> None:
    """List the models, with their tasks and defaults.

    \b
    Example:
      revisit models --as table
    """
    from revisit_tools.models.catalogue import describe_models
    from revisit_tools.render.models import models_table

    emit([describe_models()], form, output, models_table)
