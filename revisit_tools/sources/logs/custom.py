"""The log that --log-format describes."""

from collections.abc import Iterator

from revisit_tools.sources.logs.directives import compile_format
from revisit_tools.sources.logs.layout import Layout
from revisit_tools.sources.reading.inputs import Input, Job
from revisit_tools.stream.errors import UsageError


def recognises(source: Input) -> bool:
    return bool(source.options.log_format and source.sample)


def read(source: Input) -> Iterator[Job]:
    layout = Layout(compile_format(source.options.log_format or ""), source)
    if lacking := layout.roles.lacking():
        raise UsageError(
            f"--log-format names no {' and no '.join(lacking)}; paste the server's own LogFormat "
            """or log_format, in single quotes: '%h %l %u %t "%r" %>s %b'"""
        )
    return source.jobs(layout.parse)
