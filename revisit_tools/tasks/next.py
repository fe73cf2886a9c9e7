"""What is the user's next click?"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from revisit_tools.tasks.task import Case, Past, Task


def _cases(
    urls: Sequence[str], trails: Sequence[int], starts: Sequence[bool], past: Past
) -> Iterator[Case]:
    for place, (url, following) in enumerate(pairwise(urls)):
        if following != url:
            yield place, following.__eq__, None


NEXT = Task(
    name="next",
    question="which page comes next in this session",
    cases=_cases,
    barred=lambda context: (context.url,),
)
