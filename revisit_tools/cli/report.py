import sys

from revisit_tools.cli.options import Files, Inputs, Output, Verbose, read_visits
from revisit_tools.cli.output import be_verbose, write
from revisit_tools.stream.errors import UsageError


def command(
    files: Files = None, inputs: Inputs = None, output: Output = None, verbose: Verbose = False
) -> None:
    """Write an overview as one HTML file that works offline.

    It compares the usual models, or else those whose offers are in the input. It names no user.

    \b
    Example:
      revisit demo person | revisit report -o report.html
    """
    be_verbose(verbose)
    visits = read_visits(files, inputs)
    if output is None and sys.stdout.isatty():
        raise UsageError("the report is a web page; name its file with -o report.html")
    from revisit_tools.apps.report import report
    from revisit_tools.render.pages import report_page

    write([report_page(report(visits))], output)
