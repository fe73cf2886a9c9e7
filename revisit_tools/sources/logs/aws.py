"""The access logs of AWS's application and classic load balancers."""

from collections.abc import Iterator

from revisit_tools.sources.logs.directives import compile_format
from revisit_tools.sources.logs.layout import Layout
from revisit_tools.sources.reading.inputs import Input, Job

_CLASSIC = (
    "$time $balancer $client $backend $request_seconds $backend_seconds $response_seconds "
    '$status $backend_status $received $sent "$request" "$http_user_agent"'
)


def recognises(source: Input) -> bool:
    return any(line.count('"') >= 4 for line in source.sample) and _layout(source).fits_sample()


def read(source: Input) -> Iterator[Job]:
    return source.jobs(_layout(source).parse)


def _layout(source: Input) -> Layout:
    # An application balancer puts the kind of connection, such as `h2`, before the time.
    is_classic = any(line[:4].isdigit() for line in source.sample)
    return Layout(compile_format(_CLASSIC if is_classic else f"$connection {_CLASSIC}"), source)
