from revisit_tools.cli.options import As, Files, Gap, Inputs, Output, Verbose, read_visits
from revisit_tools.cli.output import be_verbose, emit
from revisit_tools.segment.sessions import sessionize
from revisit_tools.stream.times import parse_duration


def command(
    files: Files = None,
    gap: Gap = "30m",
    inputs: Inputs = None,
    output: Output = None,
    form: As = None,
    verbose: Verbose = False,
) -> None:
    """Number each user's sessions.

    \b
    Example:
      revisit demo person | sessionize --gap 1h
    """
    be_verbose(verbose)
    emit(sessionize(read_visits(files, inputs), gap=parse_duration(gap)), form, output)
