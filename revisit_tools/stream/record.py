"""The record that every stage reads and writes: one visit, as orjson's dict."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from revisit_tools.stream.times import DAY

Record: TypeAlias = dict[str, Any]
Visit: TypeAlias = Record
Batch: TypeAlias = list[Visit]
Stream: TypeAlias = Iterable[Batch]

TRANSITIONS = ("typed", "bookmark", "search", "external", "link", "form", "reload", "back")
INGESTED_FIELDS = ("ts", "user", "url", "title", "referrer", "transition")
DERIVED_FIELDS = ("session", "trail", "start", "offers", "scores", "reasons")

# No session outlasts this silence, which is what lets every stage forget old ones.
LONGEST_GAP = DAY


def visits_of(stream: Stream) -> Iterator[Visit]:
    return chain.from_iterable(stream)


def sliced(stream: Stream, start: int, stop: int | None) -> Iterator[Batch]:
    """Some of the visits, as `islice` takes them."""
    visits = islice(visits_of(stream), start, stop)
    return iter(lambda: list(islice(visits, 512)), [])


def peek(stream: Stream) -> tuple[Visit | None, Iterator[Batch]]:
    """The first visit, if there is one, and the whole stream."""
    batches = iter(stream)
    for batch in filter(None, batches):
        return batch[0], chain([batch], batches)
    return None, batches


def without_derived(stream: Stream, rewritten: str) -> Iterator[Batch]:
    """Remove the fields that were worked out from the one about to be rewritten."""
    derived = set(DERIVED_FIELDS[DERIVED_FIELDS.index(rewritten) + 1 :])
    for batch in stream:
        for field in derived & set().union(*batch):
            for visit in batch:
                visit.pop(field, None)
        yield batch
