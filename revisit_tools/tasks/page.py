"""Which known page does this trail come to, other than by Back? (SmartFavourites, Table 3)"""

from collections.abc import Iterator, Sequence
from functools import partial

from revisit_tools.tasks.task import Case, Past, Task

_BEFORE_THE_SESSION = -1


def _cases(
    urls: Sequence[str], trails: Sequence[int], starts: Sequence[bool], past: Past
) -> Iterator[Case]:
    first_seen: dict[str, int] = {}
    known, known_so_far = len(past.started), []
    by_trail: dict[int, list[int]] = {}
    for place, url in enumerate(urls):
        if url not in first_seen:
            first_seen[url] = _BEFORE_THE_SESSION if url in past.started else place
            known += url not in past.started
        known_so_far.append(known)
        by_trail.setdefault(trails[place], []).append(place)

    for places in by_trail.values():
        # Walking backwards, `later` holds the rest of the trail. At most two URLs are barred, so
        # if any of it is an answer, one of its three longest known is.
        later: dict[str, int] = {}
        longest_known: list[str] = []
        for step in reversed(range(len(places))):
            place = places[step]
            url = urls[place]
            barred = {url, urls[places[step - 1]]} if step else {url}
            is_hit = partial(_is_hit, later, barred, place)
            if any(map(is_hit, longest_known)):
                yield place, is_hit, known_so_far[place] - len(barred)
            if url not in later:
                later[url] = first_seen[url]
                longest_known = sorted([*longest_known, url], key=later.__getitem__)[:3]


def _is_hit(later: dict[str, int], barred: set[str], place: int, url: str) -> bool:
    return later.get(url, place) < place and url not in barred


PAGE = Task(
    name="page",
    question="which page seen before comes later in this trail",
    cases=_cases,
    barred=lambda context: context.trail[-2:],
)
