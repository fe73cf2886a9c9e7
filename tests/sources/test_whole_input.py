"""The rules that need more than one line, and their independence of how the input is cut."""

import gzip
import random
from collections import Counter

import polars as pl
import pytest
from crawlerdetect import CrawlerDetect

from revisit_tools.apps.demo.site import Site, site_log
from revisit_tools.sources import opening, timeline
from revisit_tools.sources.cleaning.files import clean_place
from revisit_tools.sources.cleaning.visitors import judge_agents
from revisit_tools.sources.judging.facts import gather_facts
from revisit_tools.sources.judging.finish import finish
from revisit_tools.sources.ledger import Ledger
from revisit_tools.sources.options import Options
from revisit_tools.sources.reading import inputs
from revisit_tools.sources.reading.places import Place
from tests.helpers import shared
from tests.sources.writers import HOST, LOGS, T0, Request, combined

SITE = f"https://www.{HOST}"
log = LOGS["combined"]


def readers(count=30, assets=True):
    for n in range(count):
        ts, client = T0 + 100 * n, f"192.0.2.{n}"
        yield Request(ts, "/a", "https://search.example/", client)
        if assets:
            yield Request(ts + 1, "/site.css", f"{SITE}/a", client)
        yield Request(ts + 30, "/b", f"{SITE}/a", client)


def poser(targets, step=60, client="203.0.113.1", **fields):
    return [Request(T0 + step * n, t, client=client, **fields) for n, t in enumerate(targets)]


@pytest.mark.parametrize("assets", [True, False])
def test_the_sites_hosts_come_from_the_log(read, assets):
    visits = read(log(readers(assets=assets)))
    assert Counter(visits.column("transition")) == {"external": 30, "link": 30}
    assert set(visits.column("referrer")) == {None, "/a"}


def test_hotlinks_spam_and_search_engines_are_not_the_site(read):
    forged = "https://spam.example/x"
    others = [
        *poser(["/a", "/photo.jpg", "/b"], 5, "203.0.113.1", referrer="https://images.example/"),
        *poser(["/a", "/site.css", "/b"], 5, "203.0.113.2", referrer=forged),
        Request(T0, "/", client="203.0.113.3"),
        Request(T0 + 5, "/photo.jpg", "https://engine.example/images", "203.0.113.3"),
        Request(T0 + 9, "/b", "https://engine.example/", "203.0.113.3"),
    ]
    visits = read(log([*readers(3), *others]))
    assert {v["transition"] for v in visits if v["user"].startswith("203")} == {"external"}


def test_a_cached_copy_elsewhere_is_not_the_site(read):
    copy = "https://webcache.googleusercontent.com/search?q=cache:a"
    reader = poser(["/a"]) + [Request(T0 + 1, t, copy, "203.0.113.1") for t in ("/site.css", "/b")]
    assert set(read(log(reader)).column("transition")) == {"external"}


def test_a_referrer_that_names_one_of_the_logs_pages_will_do_in_a_short_log(read):
    visits = read(log([Request(T0, "/a"), Request(T0 + 900, "/b", f"{SITE}/a")]))
    assert visits.column("transition") == ["external", "link"]


def test_site_overrides_the_log(read):
    visits = read(log(readers(1)), sites=["https://Search.example/"])
    assert visits.column("transition") == ["link", "external"]


def test_virtual_hosts_stay_apart_and_link_to_each_other(read):
    visits = read(
        [
            f"shop.example:443 {combined(Request(T0, '/a'))}",
            f"blog.example:80 {combined(Request(T0 + 9, '/a', 'https://www.shop.example/a'))}",
            f"blog.example:80 {combined(Request(T0 + 19, '/b', 'https://blog.example/a'))}",
        ]
    )
    assert visits.urls == [
        "https://shop.example/a",
        "http://blog.example/a",
        "http://blog.example/b",
    ]
    assert visits.column("referrer") == [None, *visits.urls[:2]]


PAGES = [f"/p{n}" for n in range(120)]
POSERS = {
    "reads robots.txt": poser(["/robots.txt", "/a"]),
    "is too fast": [request._replace(ts=T0) for request in poser(PAGES[:12])],
    "follows no links": poser(PAGES[:6]),
    "refers to itself": poser(["/a"], referrer=f"{SITE}/a"),
    "loads styles but never clicks": poser([*PAGES, "/site.css"]),
    "goes where no browser goes": [
        Request(T0 + n, "/wp-login.php", client=f"203.0.113.{n}") for n in range(25)
    ],
}


@pytest.mark.parametrize("conduct", POSERS)
def test_robots_that_pose_as_browsers_are_dropped(read, conduct):
    content = log([*readers(), *POSERS[conduct]])
    assert read(content) == read(log(readers()))
    assert len(read(content, keep_robots=True)) > 60


def test_people_with_full_caches_or_odd_ways_stay(read):
    walk = [Request(T0 + 20 * n, f"/p{n + 1}", f"{SITE}/p{n}", "203.0.113.1") for n in range(30)]
    people = [
        *walk,
        *poser(["/a"], client="203.0.113.2"),
        *poser(["/a", "/logo.png", "/robots.txt"], client="203.0.113.3"),
        *poser([*PAGES[:20], "/logo.png"], step=0, client="203.0.113.4"),  # restores their tabs
    ]
    assert "robot" not in read(log([*readers(), *people])).dropped


def test_a_full_cache_is_no_sign_at_a_page_where_most_load_assets(read):
    cached = poser(["/a"], client="203.0.113.2")
    assert "robot" not in read(log([*readers(), *cached])).dropped


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(timeline, "PIECE_ROWS", 1)
    monkeypatch.setattr(timeline, "WINDOW_ROWS", 1)


def test_the_rules_reach_from_one_window_into_the_next(read, small_windows):
    crawler = poser(["/robots.txt", *PAGES[:5]], 1)
    page = [Request(T0 + 400, "/a"), Request(T0 + 401, "/a?widget=1", f"{SITE}/a")]
    others = poser(PAGES[:20], 500, "203.0.113.2")
    visits = read(log([*crawler, *page, *others, *others]))
    assert visits.dropped == {"robot": 5, "asset": 1, "background": 1, "duplicate": 20}


def test_no_assets_say_nothing_where_a_cdn_serves_them(read):
    regular = poser(PAGES[:12], step=0, client="203.0.113.2")  # restores their tabs, once
    regular += poser(PAGES[12:50], client="203.0.113.2")
    curious = poser(["/a", "/robots.txt"], client="203.0.113.3")
    people = [*readers(assets=False), *POSERS["follows no links"], *regular, *curious]
    assert "robot" not in read(log(people)).dropped
    crawler = poser(["/robots.txt", *PAGES[:5]], client="203.0.113.4")
    assert read(log([*people, *crawler])).dropped["robot"] == 5


def test_equal_times_keep_line_order_and_files_go_by_their_first_times(read):
    older = log([Request(T0 - 9, "/first"), Request(T0, "/z"), Request(T0, "/y")])
    newer = log([Request(T0, "/x"), Request(T0, "/y"), Request(T0, "/w")])
    visits = read(newer, older)
    assert visits.urls == ["/first", "/z", "/y", "/x", "/w"]
    assert visits.dropped == {"duplicate": 1}


@pytest.fixture(scope="module")
def busy_lines():
    lines = list(site_log(Site(lines=6000, visitors=200, days=1)))
    lines += [combined(r._replace(ts=r.ts - 83 * 86400)) + "\n" for r in POSERS["follows no links"]]
    return lines


@pytest.mark.parametrize("shuffled", [False, True])
def test_blocks_and_spilling_change_nothing(read, monkeypatch, busy_lines, shuffled):
    lines = random.Random(0).sample(busy_lines, len(busy_lines)) if shuffled else busy_lines
    whole = read("".join(lines))
    for module in (inputs, opening):
        monkeypatch.setattr(module, "BLOCK_BYTES", 50_000)
    sizes = {"MEMORY_BYTES": 90_000, "RUN_BYTES": 40_000, "PIECE_ROWS": 70, "WINDOW_ROWS": 150}
    for name, value in sizes.items():
        monkeypatch.setattr(timeline, name, value)
    assert read("".join(lines)) == whole
    assert whole.column("ts") == sorted(whole.column("ts"))


def test_overlapping_files_give_the_same_as_one(read, busy_lines):
    parts = ["".join(busy_lines[start : start + 3000]) for start in (4000, 0, 2000)]
    assert read(*parts) == read("".join(busy_lines))


def test_files_that_begin_together_may_come_in_any_order(read):
    files = [log([Request(T0, page)]) for page in PAGES[:4]]
    assert read(*files) == read(*reversed(files))


def test_users_can_be_finished_apart(tmp_path, busy_lines):
    (path := tmp_path / "access.log").write_text("".join(busy_lines))
    options = Options()
    rows = pl.concat(clean_place(Place(str(path)), options, Ledger()))
    parts = [rows.filter(pl.col("user").hash() % 2 == half) for half in (0, 1)]

    def facts_of(part):
        with timeline.timeline_of([part]) as line:
            return gather_facts(line.windows())

    def visits_of(part, facts):
        with timeline.timeline_of([part]) as line:
            return pl.concat(finish(line.windows(), facts, options))

    merged = facts_of(parts[0]) + facts_of(parts[1])
    apart = pl.concat(visits_of(part, merged) for part in parts)
    together = visits_of(rows, facts_of(rows))
    assert apart.sort("user", maintain_order=True).equals(
        together.sort("user", maintain_order=True)
    )


def test_known_robots_are_those_of_crawlerdetect():
    lines = gzip.decompress(shared("data/logs/blog.log.gz").read_bytes()).decode(errors="replace")
    agents = sorted({line.split('"')[5] for line in lines.splitlines()[::5]})
    agents = [agent for agent in agents if " " in agent]
    verdicts = judge_agents(pl.DataFrame({"agent": agents}))["is_robot"]
    assert verdicts.to_list() == list(map(CrawlerDetect().is_crawler, agents))


def test_a_real_blogs_top_pages_are_what_people_read(read):
    visits = read(shared("data/logs/blog.log.gz").read_bytes())
    top = [url for url, _ in Counter(visits.urls).most_common(10)]
    assert top[:2] == ["/", "/2015/03/19/apache-spark-quick-guide/"]
    assert not [url for url in top if "wp-" in url or "?" in url or "feed" in url]
    assert not [url for url in visits.column("referrer") if url and url.startswith("/url?")]
