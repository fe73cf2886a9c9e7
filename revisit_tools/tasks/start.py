"""Which earlier activity does the user take up next? (SmartFavourites, Table 2)"""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import attrgetter

from revisit_tools.tasks.task import Case, Past, Task


def _cases(
    urls: Sequence[str], trails: Sequence[int], starts: Sequence[bool], past: Past
) -> Iterator[Case]:
    new_starts: set[str] = set()
    for place, url in compress(enumerate(urls), starts):
        if past.started.get(url) or url in new_starts:
            yield place, url.__eq__, past.start_count + len(new_starts)
        else:
            new_starts.add(url)


START = Task(
    name="start",
    question="which earlier trail start comes next",
    cases=_cases,
    barred=lambda context: (),
    before_start=True,
    latest=lambda history: reversed(history.starts),
    recency=attrgetter("last_started"),
)
