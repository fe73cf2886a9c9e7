from revisit_tools.cli.options import As, Files, Inputs, Output, Verbose, read_visits
from revisit_tools.cli.output import be_verbose, emit
from revisit_tools.segment.trails import trails


def command(
    files: Files = None,
    inputs: Inputs = None,
    output: Output = None,
    form: As = None,
    verbose: Verbose = False,
) -> None:
    """Number each user's trails of links.

    A trail starts with a session, a typed address, a bookmark, a search or an arrival from
    elsewhere. Any other visit joins the trail of its referrer, so tabs stay apart.

    \b
    Example:
      revisit demo person | sessionize | trails
    """
    be_verbose(verbose)
    emit(trails(read_visits(files, inputs)), form, output)
