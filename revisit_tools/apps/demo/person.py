"""A synthetic person, with routines by time of day, open tabs and habits that drift."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice

from revisit_tools.apps.demo import FIRST_DAY
from revisit_tools.stream.record import Visit
from revisit_tools.stream.times import DAY, HOUR

_SITES = (
    "mail", "news", "code", "docs", "chat", "video", "weather", "shop", "wiki", "forum", "music",
    "calendar", "bank", "maps", "recipes", "comics", "chess", "photos", "trains", "library",
)  # fmt: skip
_SECTIONS = (
    "latest", "popular", "saved", "world", "science", "local", "projects", "reviews", "archive",
    "guides", "people", "events",
)  # fmt: skip
_SITTINGS = (7.5, 10.0, 13.0, 16.0, 20.5)  # the hours around which the person sits down
_HABITS = 14
_NEW_HABIT_A_DAY = 0.06


@dataclass
class _Habit:
    """A site that the person comes back to, and their way through it."""

    root: str
    sections: list[str]
    pull: list[float]  # at each sitting


@dataclass
class _Tab:
    habit: _Habit
    pages: list[str] = field(default_factory=list)
    sections_read: int = 0


def person_history(visits: int, seed: int = 0, user: str = "me") -> Iterator[Visit]:
    """The first `visits` visits of the person that `seed` stands for."""
    return islice(_Person(random.Random(f"person {seed}"), user).live(), visits)


class _Person:
    def __init__(self, rng: random.Random, user: str) -> None:
        self.rng, self.user, self.now = rng, user, 0.0
        self.site_numbers = count()
        self.habits = [self._new_habit() for _ in range(_HABITS)]

    def live(self) -> Iterator[Visit]:
        rng = self.rng
        for day in count():
            if rng.random() < _NEW_HABIT_A_DAY:
                self.habits[rng.randrange(_HABITS)] = self._new_habit()
            for sitting, hour in enumerate(_SITTINGS):
                if rng.random() < (0.45 if day % 7 > 4 else 0.8):
                    begin = FIRST_DAY + day * DAY + rng.gauss(hour, 0.5) * HOUR
                    self.now = max(self.now, begin)
                    yield from self._sit(sitting)

    def _new_habit(self) -> _Habit:
        lap, index = divmod(next(self.site_numbers), len(_SITES))
        strength = self.rng.paretovariate(1.5)
        return _Habit(
            root=f"https://{_SITES[index]}{lap + 1 if lap else ''}.example/",
            sections=self.rng.sample(_SECTIONS, self.rng.randint(3, 7)),
            pull=[strength * self.rng.random() ** 4 for _ in _SITTINGS],
        )

    def _sit(self, sitting: int) -> Iterator[Visit]:
        rng, tabs = self.rng, list[_Tab]()
        for _ in range(1 + int(rng.expovariate(1 / 3))):
            if rng.random() < 0.2:
                yield from self._look_something_up()
                continue
            (habit,) = rng.choices(self.habits, [habit.pull[sitting] for habit in self.habits])
            tabs.append(_Tab(habit, [habit.root]))
            yield self._visit(habit.root, rng.choice(("typed", "bookmark")))
            for _ in range(int(rng.expovariate(1 / 5))):
                yield self._click(tabs[-1] if rng.random() < 0.85 else rng.choice(tabs))

    def _look_something_up(self) -> Iterator[Visit]:
        results = f"https://search.example/search?q=topic+{self.rng.randrange(10**6)}"
        yield self._visit(results, "search")
        for _ in range(self.rng.randint(1, 3)):
            site, post = int(self.rng.paretovariate(0.4)) % 10**5, self.rng.randrange(1000)
            yield self._visit(f"https://blog{site}.example/post/{post}", "link", results)

    def _click(self, tab: _Tab) -> Visit:
        rng, here, habit = self.rng, tab.pages[-1], tab.habit
        if len(tab.pages) > 1 and rng.random() < (0.6 if "/item/" in here else 0.15):
            tab.pages.pop()
            return self._visit(tab.pages[-1], "back")
        if here != habit.root and rng.random() < 0.5:
            # Items are new each day, and some of them are read twice.
            url = f"{habit.root}item/{int(self.now - FIRST_DAY) // DAY * 20 + rng.randrange(40)}"
        elif rng.random() < 0.7:
            url = habit.root + habit.sections[tab.sections_read % len(habit.sections)]
            tab.sections_read += 1
        else:
            url = habit.root + rng.choice(habit.sections)
        tab.pages.append(url)
        return self._visit(url, "link", here)

    def _visit(self, url: str, transition: str, referrer: str | None = None) -> Visit:
        self.now += 1 + min(self.rng.lognormvariate(3, 1), 900)
        host, _, path = url.removeprefix("https://").partition(".example/")
        page = path.replace("search?q=", "").replace("/", " ").replace("+", " ").capitalize()
        title = f"{page} – {host.capitalize()}" if page else host.capitalize()
        visit = {"ts": round(self.now, 3), "user": self.user, "url": url, "title": title}
        if referrer:
            visit["referrer"] = referrer
        return visit | {"transition": transition}
