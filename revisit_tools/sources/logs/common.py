"""The common log, which has neither referrer nor user agent."""

from collections.abc import Iterator

from revisit_tools.sources.logs.ncsa import NcsaLayout, fits
from revisit_tools.sources.reading.inputs import Input, Job

ENDING = "$body_bytes_sent"


def recognises(source: Input) -> bool:
    return fits(ENDING, source)


def read(source: Input) -> Iterator[Job]:
    return source.jobs(NcsaLayout(ENDING, source).parse)
