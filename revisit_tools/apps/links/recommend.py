"""The pages that a site can show after a page or a path, fit to be published."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, lru_cache
from ipaddress import IPv6Network
from itertools import islice
from typing import Any, TypeVar

from revisit_tools.apps.links.url_rules import is_publishable
from revisit_tools.models import DEFAULT_MODEL
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import Run, plan_runs
from revisit_tools.segment.sessions import Sessions
from revisit_tools.stream.batch import Batch
from revisit_tools.stream.errors import DataError, UsageError
from revisit_tools.stream.listing import listed
from revisit_tools.stream.patterns import matcher
from revisit_tools.stream.record import Record
from revisit_tools.stream.streams import Visits, batches_of
from revisit_tools.stream.times import DAY
from revisit_tools.stream.urls import split_url

Key = TypeVar("Key", bound=Hashable)

MIN_VISITORS = 5

# A page is listed after another only if this many visitors got there from it, within so many
# steps. Anything less is padding, or gives away what one person did.
_WITNESSES, _STEPS = 2, 3
_SPARE_OFFERS = 100  # asked for beyond k, to make up for those that are held back


def recommend(
    stream: Visits,
    *,
    model: str = DEFAULT_MODEL,
    after: Sequence[str] = (),
    k: int = 3,
    min_visitors: int = MIN_VISITORS,
    exclude: Sequence[str] = (),
    **parameters: Any,
) -> list[Record]:
    """Up to `k` pages to show after the path `after`, or else after each page.

    They are what `predict --freeze` would offer a new visitor at the end of the last day, less
    those that may not be published.
    """
    run, is_excluded = _run(model, parameters), matcher(exclude, any_case=True)
    replay, traffic = Replay([run], k=k), _Traffic(min_visitors)
    for batch in batches_of(stream):
        replay.feed(batch)
        traffic.count(batch)
    if not traffic.pages:
        raise DataError("there are no visits to learn from; did an earlier stage fail?")
    midnight = (traffic.latest // DAY + 1) * DAY
    replay.freeze(midnight)

    @cache
    def is_public(url: str) -> bool:
        return traffic.pages.is_met(url) and is_publishable(url) and not is_excluded(url)

    def lists_after(paths: list[list[str]]) -> Iterator[Record]:
        for answers in replay.ask_after(paths, k + _SPARE_OFFERS).values() if paths else ():
            for path, offers in zip(paths, answers["offers"], strict=True):
                recent = path[-_STEPS:]
                taken = (
                    b for b in offers or () if any(traffic.pairs.is_met((a, b)) for a in recent)
                )
                yield {"after": path[-1], "pages": list(islice(filter(is_public, taken), k))}

    if after:
        path = [traffic.spelled_in_full(url) for url in listed(after)]
        # Of a page that is not public, not even what follows it is told.
        return (
            list(lists_after([path])) if is_public(path[-1]) else [{"after": path[-1], "pages": []}]
        )
    pages = [[url] for url in sorted(traffic.pages) if is_public(url)]
    if lists := [each for each in lists_after(pages) if each["pages"]]:
        return lists
    raise DataError(
        "too few visitors went from page to page; give more of the log, "
        "or a lower --min-visitors with --model markov"
    )


class _Quorum(dict[Key, tuple[str, ...]]):
    """Whether enough distinct users did each thing. It remembers no more of them than that."""

    def __init__(self, needed: int) -> None:
        self._needed = needed

    def note(self, key: Key, user: str) -> None:
        users = self.get(key, ())
        if len(users) < self._needed and user not in users:
            self[key] = (*users, user)

    def is_met(self, key: Key) -> bool:
        return len(self.get(key, ())) >= self._needed


class _Traffic:
    def __init__(self, min_visitors: int) -> None:
        self.pages = _Quorum[str](min_visitors)
        self.pairs = _Quorum[tuple[str, str]](min(_WITNESSES, min_visitors))
        self.latest = 0.0
        self._sessions, self._recent = Sessions(), dict[str, tuple[str, ...]]()

    def count(self, batch: Batch) -> None:
        columns = map(batch.column, ("user", "url", "ts"))
        for opens, user, url, ts in zip(self._sessions.place(batch).opens, *columns, strict=True):
            self.latest = ts
            recent = () if opens else self._recent[user]
            self.pages.note(url, _visitor(user))
            for earlier in recent:
                self.pairs.note((earlier, url), _visitor(user))
            self._recent[user] = (*recent[1 - _STEPS :], url)

    def spelled_in_full(self, url: str) -> str:
        """A bare path stands for the one URL that has it."""
        same = [url] if url in self.pages else [u for u in self.pages if split_url(u)[1] == url]
        if len(same) > 1:
            raise UsageError(f"several hosts have {url}; give it in full, such as {same[0]}")
        if not same:
            like = get_close_matches(url, self.pages, 1, cutoff=0)[0]
            raise DataError(f"nobody visited {url}; spell it as in the visits, like {like}")
        return same[0]


@lru_cache(maxsize=1 << 14)
def _visitor(user: str) -> str:
    """A device takes a new IPv6 address every day or so, but stays within its network."""
    address, _, agent = user.partition("+")
    with suppress(ValueError):
        return f"{IPv6Network((address, 64), strict=False)}+{agent}" if ":" in address else user
    return user


def _run(model: str, parameters: dict[str, Any]) -> Run:
    run, *others = plan_runs([model], None, **parameters, scope="site", fill=False)
    if others:
        raise UsageError("recommend takes one value for each parameter; compare them with predict")
    if run.task.before_start:
        raise UsageError(f"{model} predicts starts, not what follows a page; try markov or blend")
    return run
