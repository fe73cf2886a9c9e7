"""Suggestions from a stream, as the Python API gives them."""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Sequence

from revisit_tools.apps.links.suggest.advice import Wishes, links_for
from revisit_tools.apps.links.suggest.adviser import Adviser
from revisit_tools.apps.links.suggest.clock import LATEST_VISITS, believable
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.listing import listed
from revisit_tools.stream.patterns import matcher
from revisit_tools.stream.record import Record
from revisit_tools.stream.streams import Visits, batches_of

LIST_LENGTH = 40


def suggest(
    stream: Visits,
    *models: str,
    k: int = 3,
    at: float | None = None,
    url: str | None = None,
    user: str | None = None,
    words: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[Record]:
    """Up to `k` activities and `k` pages for a user who is on `url` at the time `at`.

    They are the `start` and `page` offers of the model `suggest` at that point.
    """
    wishes = Wishes(k, matcher(exclude, any_case=True), words=listed(words) or None)
    adviser = Adviser(models, user, max(k, LIST_LENGTH))
    now = learn(adviser, stream, at)
    if url:
        adviser.go_to(url, now)
    return links_for(adviser.advice(now), adviser.index, now, wishes)


def learn(
    adviser: Adviser,
    stream: Visits,
    at: float | None,
    on_settled: Callable[[int], None] | None = None,
) -> float:
    """Feed the visits up to `at`, or else all that can be believed, and tell the time.

    The latest may yet be revised by their browser. `on_settled` is told how many came before them.
    """
    held: deque[Batch] = deque()
    fed = 0
    for batch in filter(None, batches_of(stream)):
        held.append(batch if at is None else batch.part(0, bisect_right(batch.column("ts"), at)))
        while (spare := sum(map(len, held)) - LATEST_VISITS) > 0:
            oldest = held.popleft()
            if spare < len(oldest):
                held.appendleft(oldest.part(spare, len(oldest)))
            adviser.feed(settled := oldest.part(0, spare))
            fed += len(settled)
    if on_settled:
        on_settled(fed)
    times = [ts for batch in held for ts in batch.column("ts")]
    count = len(times) if at is not None else believable(times, time.time())
    for batch in held:
        adviser.feed(batch.part(0, max(count, 0)))
        count -= len(batch)
    latest = times[: len(times) + count][-1:]
    return max([time.time(), *latest]) if at is None else at
