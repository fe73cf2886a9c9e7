from collections.abc import Iterator
from typing import Any

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.history import History, Seen, is_barred, newest_allowed, note
from revisit_tools.models.engine.loop import Rules, nothing_to_begin, replay_loop
from revisit_tools.models.engine.predictor import Feed, Predictor
from revisit_tools.models.engine.runner import FILLING_REASON
from revisit_tools.segment.columns import Records

_EVERYONE = 0


@jitable
def _observe(site: Seen, seen: Seen, rules: Rules, visit: Any, at: int) -> None:
    """`site` has everyone's visits until the freeze, as if one user had made them."""
    is_counted = visit["start"] or not rules.before_start
    if rules.is_shared and is_counted and visit["ts"] < rules.freeze_at:
        note(site, _EVERYONE, visit)


@jitable
def _propose(site: Seen, seen: Seen, rules: Rules, visit: Any, at: int, best: Records) -> int:
    """The user's own list, as far as it is newer than the site's, and then the site's."""
    user, count = visit["user"], 0
    own, shared = newest_allowed(seen, rules.barred, user), site.people[_EVERYONE]["newest"]
    newest_shared = site.sightings.records[shared]["line"]
    while count < rules.k and (own or shared):
        sighting = seen.sightings.records[own]
        if sighting["line"] > newest_shared:
            own = sighting["older"]
        else:
            sighting = site.sightings.records[shared]
            own, shared = 0, sighting["older"]
        url = sighting["url"]
        is_taken = seen.pages[url]["offered"] == visit["line"]
        if not (is_taken or is_barred(seen, rules.barred, user, url)):
            seen.pages[url]["offered"] = visit["line"]
            best[count]["url"], best[count]["score"] = url, 1 / (count + 1)
            count += 1
    return count


class Recent(Predictor):
    """The latest distinct URLs, or starts.

    The baseline of SmartFavourites (4.3.2). A URL's score is 1 / its place.
    """

    reason = FILLING_REASON
    loop = replay_loop(nothing_to_begin, _observe, _propose)
    needs_every_visit = False

    def __init__(self) -> None:
        self._site = History()

    def stretches(self, feed: Feed) -> Iterator[tuple[Any, int]]:
        shared = len(feed.visits) if self.scope == "site" else 0
        yield self._site.with_room(shared, users=1, urls=0), len(feed.visits)
