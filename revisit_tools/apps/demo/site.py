"""A synthetic site's combined log: readers who follow links, tastes that drift, assets, robots."""

import heapq
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from revisit_tools.apps.demo import FIRST_DAY
from revisit_tools.stream.times import DAY

ORIGIN = "https://www.site.example"

_SECTIONS = ("guides", "news", "products", "docs", "blog", "support")
_ASSETS = ("/static/site.css?v=3", "/static/app.js", "/img/logo.png", "/fonts/text.woff2")
_ELSEWHERE = ("-", "-", "https://search.example/", "https://social.example/feed")
_BROWSERS = (
    "Mozilla/5.0 (X11; Linux x86_64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{0}.0.0.0 Safari/537.36",
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{0}.0.0.0 Mobile Safari/537.36",
)
_ROBOTS = (
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
    "curl/8.5.0",
)
_LINKS_A_PAGE = 8
_ROBOT_SHARE = 0.1
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


@dataclass(frozen=True)
class Site:
    """What a synthetic log is like."""

    lines: int = 100_000
    visitors: int = 5_000
    pages: int = 500
    days: float = 60
    session_pages: float = 5  # mean pages in a reader's session
    drift: float = 0.01  # the share of pages whose links change each day
    seed: int = 0


def site_log(site: Site) -> Iterator[str]:
    """The log's lines, in time order, each with its newline."""
    return islice(_Traffic(site).lines(), site.lines)


class _Traffic:
    def __init__(self, site: Site) -> None:
        self.site, self.rng = site, random.Random(f"site {site.seed}")
        self.paths = ["/", *(f"/{_SECTIONS[n % 6]}/page-{n}" for n in range(1, site.pages))]
        self.links = [self._new_links() for _ in self.paths]

    def lines(self) -> Iterator[str]:
        site, rng, now, today = self.site, self.rng, float(FIRST_DAY), FIRST_DAY // DAY
        waiting: list[tuple[int, str]] = []
        while True:
            if now // DAY > today:
                today += 1
                for page in rng.sample(range(site.pages), round(site.drift * site.pages)):
                    self.links[page] = self._new_links()
            caller = self._robot if rng.random() < _ROBOT_SHARE else self._reader
            before = len(waiting)
            for request in caller(int(now)):
                heapq.heappush(waiting, request)
            now += (len(waiting) - before) * site.days * DAY / site.lines
            while waiting and waiting[0][0] < now:
                yield heapq.heappop(waiting)[1]

    def _popular_page(self) -> int:
        """Page n is drawn about 1/n as often as the home page."""
        return int((self.site.pages + 1) ** self.rng.random()) - 1

    def _new_links(self) -> list[int]:
        anywhere = self.rng.choices(range(self.site.pages), k=_LINKS_A_PAGE)
        return [page if self.rng.random() < 0.5 else self._popular_page() for page in anywhere]

    def _reader(self, ts: int) -> Iterator[tuple[int, str]]:
        rng = self.rng
        visitor = int(self.site.visitors * rng.random() ** 1.5)
        client = f"10.{visitor >> 16 & 255}.{visitor >> 8 & 255}.{visitor & 255}"
        agent = _BROWSERS[visitor % 3].format(120 + visitor % 29)
        # Regulars come back to a page of their own.
        page = visitor * 7919 % self.site.pages if rng.random() < 0.3 else self._popular_page()
        referrer, assets = rng.choice(_ELSEWHERE), _ASSETS[: rng.randint(1, 4)]
        while True:
            path = self.paths[page]
            yield _request(client, ts, path, 200 if rng.random() < 0.98 else 404, referrer, agent)
            referrer = ORIGIN + path
            for asset in assets:
                yield _request(client, ts + 1, asset, 200, referrer, agent)
            if rng.random() * self.site.session_pages < 1:
                return
            assets = (f"/img/photo-{page}.jpg",) * (rng.random() < 0.3)
            ts += 3 + int(rng.expovariate(1 / 40))
            followed = self.links[page][min(int(rng.expovariate(0.5)), _LINKS_A_PAGE - 1)]
            page = followed if rng.random() < 0.9 else self._popular_page()

    def _robot(self, ts: int) -> Iterator[tuple[int, str]]:
        number = self.rng.randrange(len(_ROBOTS))
        paths = ["/robots.txt", *self.rng.choices(self.paths, k=self.rng.randint(1, 15))]
        for delay, path in enumerate(paths):
            yield _request(f"192.0.2.{number + 1}", ts + delay, path, 200, "-", _ROBOTS[number])


def _request(
    client: str, ts: int, path: str, status: int, referrer: str, agent: str
) -> tuple[int, str]:
    when = f"{_minute(ts // 60)}:{ts % 60:02} +0000"
    size = 900 + 137 * len(path)
    return (
        ts,
        f'{client} - - [{when}] "GET {path} HTTP/1.1" {status} {size} "{referrer}" "{agent}"\n',
    )


@lru_cache(maxsize=1024)
def _minute(minutes: int) -> str:
    year, month, day, hour, minute = time.gmtime(minutes * 60)[:5]
    return f"{day:02}/{_MONTHS[3 * month - 3 : 3 * month]}/{year}:{hour:02}:{minute:02}"
