"""What a task consists of. It is stated here once, as data, for models and scores alike."""

from dataclasses import dataclass
from enum import IntFlag
from typing import Literal

ANY_LATER = 2**31 - 1


class Barred(IntFlag):
    """The URLs that are never offered, and never a hit."""

    NOTHING = 0
    THIS_URL = 1
    TRAIL_PREVIOUS = 2  # the URL of the visit before this one in its trail
    SESSION = 4  # every URL of the session so far


@dataclass(frozen=True)
class Task:
    """The answers to a visit are the URLs that come some `steps` after it, less those barred.

    A visit that has an answer is a case.
    """

    name: str
    question: str
    steps: tuple[int, int]  # the fewest and the most
    within: Literal["session", "trail"] = "session"
    barred: Barred = Barred.NOTHING
    revisits_only: bool = False  # an answer must be a URL that the user had visited before
    # Only trail starts count as visits, and each is asked about before it is seen.
    before_start: bool = False
