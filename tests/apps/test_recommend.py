import random

import orjson
import pytest

from revisit_tools import batched, recommend
from revisit_tools.apps.links.prefetch import INDEX, file_of
from tests.helpers import records, run
from tests.histories import DAY, T0, crowd, history, only, predicted


def lists(visits, **options):
    return {each["after"]: each["pages"] for each in recommend(batched(visits), **options)}


@pytest.mark.parametrize("model", ["blend", "markov", "nb", "pp-co"])
def test_lists_are_predicts_own_ranking(model):
    rng = random.Random(0)
    visits = crowd(
        *(" ".join(f"p{int(6 * rng.random() ** 2)}" for _ in range(7)) for _ in range(200))
    )
    for path in (["/p1"], ["/p4", "/p0"]):
        walk = [{"ts": T0 + DAY, "user": "new", "url": url} for url in path]
        offers = predicted(visits + walk, model, freeze=T0 + DAY, scope="site")[-1]["offers"]
        assert lists(visits, model=model, after=path) == {path[-1]: only(offers)}
    assert lists(visits, model=model)["/p1"] == lists(visits, model=model, after=["/p1"])["/p1"]


@pytest.mark.parametrize("model", ["blend", "markov", "frequent"])
def test_only_pages_that_several_visitors_reached_are_published(model):
    sessions = ["a b"] * 5 + ["a rare " * 9] * 4 + ["elsewhere"] * 50
    sessions += ["a wp-admin/edit.php a login a reset?token=x a search?q=y a"] * 20
    assert lists(crowd(*sessions), model=model) == {"/a": ["/b"]}
    assert lists(crowd(*sessions), model=model, after=["/rare"]) == {"/rare": []}
    assert "/rare" in lists(crowd(*sessions), model=model, min_visitors=4)["/a"]


def test_a_step_that_one_visitor_took_is_not_published():
    visits = crowd(*["a b", "c"] * 5, "a c a c a c")
    assert lists(visits, model="markov") == {"/a": ["/b"]}


def test_a_json_file_maps_each_page_to_its_list(tmp_path):
    run("revisit recommend -o next.json", crowd(*["a b c"] * 5), cwd=tmp_path)
    assert orjson.loads((tmp_path / "next.json").read_bytes()) == {"/a": ["/b", "/c"], "/b": ["/c"]}


def rules_in(folder):
    files = (path for path in folder.rglob("*_rules.json"))
    return {
        str(path.relative_to(folder)): orjson.loads(path.read_bytes())["prefetch"][0]["urls"]
        for path in files
    }


def test_rules_hold_nothing_that_acts_or_leaves_the_site(tmp_path):
    followers = ["docs/b", "posts/1/delete", "shop?add-to-cart=3", "logout", "/other.example/x"]
    visits = crowd(*[f"a {follower}" for follower in followers] * 6)
    run("revisit recommend -k 9 --rules rules", visits, cwd=tmp_path)
    assert rules_in(tmp_path / "rules") == {"a_rules.json": ["/docs/b"]}


def test_the_share_of_used_prefetches_is_measured_on_later_visits(tmp_path):
    late = history("a b", "slow", T0 + 2 * DAY)
    late[1]["ts"] += 600
    visits = crowd(*["a b"] * 16) + crowd("a b", "a c", "a c", begin=T0 + DAY) + late
    run("revisit recommend --rules .", visits, cwd=tmp_path)
    index = orjson.loads((tmp_path / INDEX).read_bytes())
    assert (index["prefetches"], index["used"], index["used_share"]) == (4, 1, 0.25)


def test_a_rerun_removes_only_its_own_stale_rules_and_a_failed_one_none(tmp_path):
    (tmp_path / "mine_rules.json").write_text('{"prefetch": [{"urls": []}]}')
    for sessions in (["a b"] * 5, ["c d"] * 5, []):
        run("revisit recommend --rules .", crowd(*sessions), cwd=tmp_path)
    assert rules_in(tmp_path) == {"mine_rules.json": [], "c_rules.json": ["/d"]}


@pytest.mark.parametrize(
    "page", ["/../x", "/%2e%2e/x", "/a?b", "//x", "/.git/x", "/" + "a" * 300, "/a%00"]
)
def test_no_page_can_name_a_file_outside_the_folder(page):
    assert file_of(page) == ""


def test_a_start_model_is_refused():
    done = run("revisit recommend --model st-fr", crowd("a b"))
    assert (done.returncode, "try markov" in done.stderr) == (2, True)


def test_after_takes_a_bare_path_for_a_full_url():
    visits = [v | {"url": "https://s.example" + v["url"]} for v in crowd(*["a b"] * 5)]
    assert records("revisit recommend --after /a", visits)[0]["pages"] == ["https://s.example/b"]


def test_a_page_that_nobody_visited_is_an_error_with_a_hint():
    done = run("revisit recommend --after /abuot", crowd(*["home about"] * 5))
    assert (done.returncode, "like /about" in done.stderr) == (1, True)


def test_one_device_on_changing_ipv6_addresses_is_one_visitor():
    visits = crowd(*["a b"] * 5, *["a diary"] * 8)
    for number, visit in enumerate(visits[10:]):
        visit["user"] = f"2001:db8:0:1::{number // 2 + 1}+0a1b2c"
    assert lists(visits, model="markov", after="/a") == {"/a": ["/b"]}


def test_a_step_between_sessions_is_no_step():
    visits = [visit for n in range(5) for visit in history("a b | c", f"u{n}", T0 + n * 9000)]
    assert lists(visits, model="frequent") == {"/a": ["/b"]}


def test_rules_stay_on_the_pages_own_host(tmp_path):
    visits = crowd(*["one/a one/b two/c"] * 5)
    visits = [visit | {"url": "https:/" + visit["url"]} for visit in visits]
    run("revisit recommend --rules .", visits, cwd=tmp_path)
    assert rules_in(tmp_path) == {"one/a_rules.json": ["/b"]}
