"""Who has seen what, and in which order: all that barring, ties and filling need."""

from typing import Any, NamedTuple

import numpy as np

from revisit_tools.models.engine.compiling import jitable
from revisit_tools.models.engine.tables import Rows, Table, claim, find, grown, key_of
from revisit_tools.segment.columns import Records, record_type
from revisit_tools.tasks.task import Barred

# A user's latest visit to a URL. The user's sightings form a list, from the newest to the oldest.
_SIGHTING = record_type(key="i8", line="i8", url="i4", nth="i4", newer="i4", older="i4")
# `earlier` is the newest sighting from before the session in progress.
_PERSON = record_type(nth="i4", url="i4", trail_previous="i4", newest="i4", earlier="i4")
# `line` is anyone's latest visit, until the freeze. `offered` is the latest line that offered it.
_PAGE = record_type(line="i8", offered="i8")

_THIS_URL, _TRAIL_PREVIOUS = Barred.THIS_URL.value, Barred.TRAIL_PREVIOUS.value
BARS_SESSION = Barred.SESSION.value


class Seen(NamedTuple):
    """A `History` as kernels see it."""

    sightings: Rows
    people: Records
    pages: Records


class History:
    def __init__(self) -> None:
        self._sightings = Table(_SIGHTING)
        self._people, self._pages = np.zeros(0, _PERSON), np.zeros(0, _PAGE)

    def with_room(self, visits: int, users: int, urls: int) -> Seen:
        self._people, self._pages = grown(self._people, users), grown(self._pages, urls)
        return Seen(self._sightings.with_room(visits), self._people, self._pages)


@jitable
def note(seen: Seen, user: int, visit: Any) -> None:
    """Move the visit's URL to the front of this user's list."""
    person, sightings = seen.people[user], seen.sightings.records
    row = claim(seen.sightings, key_of(user, visit["url"]))
    sighting = sightings[row]
    if row == person["earlier"]:
        person["earlier"] = sighting["older"]
    if row != person["newest"]:
        newer, older, newest = sighting["newer"], sighting["older"], person["newest"]
        if newer:
            sightings[newer]["older"] = older
        if older:
            sightings[older]["newer"] = newer
        if newest:
            sightings[newest]["newer"] = row
        sighting["newer"], sighting["older"], person["newest"] = 0, newest, row
    person["url"] = sighting["url"] = visit["url"]
    sighting["line"], sighting["nth"] = visit["line"], visit["nth"]


@jitable
def sighting_of(seen: Seen, user: int, url: int) -> Any:
    return seen.sightings.records[find(seen.sightings, key_of(user, url))]


@jitable
def is_barred(seen: Seen, barred: int, user: int, url: int) -> bool:
    person = seen.people[user]
    if barred & BARS_SESSION:
        return bool(sighting_of(seen, user, url)["nth"] == person["nth"])
    if barred & _THIS_URL and url == person["url"]:
        return True
    return bool(barred & _TRAIL_PREVIOUS and url == person["trail_previous"])


@jitable
def newest_allowed(seen: Seen, barred: int, user: int) -> int:
    """Where to begin in the user's list, so that a long session need not be walked past."""
    person = seen.people[user]
    return int(person["earlier"] if barred & BARS_SESSION else person["newest"])
