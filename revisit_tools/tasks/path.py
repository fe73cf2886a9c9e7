"""Which new page does this session reach two or more clicks on? (Chi, Tsao and Kuo)"""

from collections.abc import Iterator, Sequence

from revisit_tools.tasks.task import Case, Past, Task


def _cases(
    urls: Sequence[str], trails: Sequence[int], starts: Sequence[bool], past: Past
) -> Iterator[Case]:
    # The URLs that the session has yet to reach, each with the place of its last visit.
    ahead = {url: place for place, url in enumerate(urls)}
    place = 0

    def is_hit(url: str) -> bool:
        return ahead.get(url, 0) >= place + 2

    for place, url in enumerate(urls):
        ahead.pop(url, None)
        # Only the next click can be ahead and no hit, so two are enough.
        if len(ahead) > 1 or any(map(is_hit, ahead)):
            yield place, is_hit, None
        elif not ahead:
            return


PATH = Task(
    name="path",
    question="which new page comes two or more clicks later in this session",
    cases=_cases,
    barred=lambda context: context.seen,
    latest=lambda history: reversed(history.earlier),
)
