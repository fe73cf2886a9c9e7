import pytest

from revisit_tools import DataError, batched, suggest
from revisit_tools.apps.demo.person import person_history
from tests.helpers import on_terminal, records, run
from tests.histories import DAY, T0, history, only, predicted

PERSON = list(person_history(1500, seed=3))


def urls(links, kind):
    return [link["url"] for link in links if link["kind"] == kind]


def daily(*typed, days=3):
    return [
        {"ts": T0 + day * DAY + step, "user": "me", "url": url, "transition": "typed"}
        for day in range(days)
        for step, url in enumerate(typed)
    ]


def is_subsequence(some, ranking):
    rest = iter(ranking)
    return all(url in rest for url in some)


@pytest.mark.parametrize("models", [("blend", "blend"), ("st-fr", "pp-co")])
@pytest.mark.parametrize("nth", [120, 200, 260])
def test_suggestions_are_predicts_own_ranking_filtered(models, nth):
    starts = predicted(PERSON, models[0], task="start", k=200)
    pages = predicted(PERSON, models[1], task="page", k=200)
    at = [at for at, visit in enumerate(starts) if visit["start"]][nth]
    links = suggest(batched(PERSON[:at]), *models, k=5, at=PERSON[at]["ts"])
    assert len(links) == 10
    assert is_subsequence(urls(links, "activity"), only(starts[at]["offers"]))
    assert is_subsequence(urls(links, "page"), only(pages[at - 1]["offers"]))


def test_at_hides_later_visits():
    at = PERSON[900]["ts"]
    assert suggest(batched(PERSON), at=at) == suggest(batched(PERSON[:901]), at=at)


def test_url_is_the_page_that_i_am_on():
    visits = history("A b | A b | C d | C d | E", pause=DAY)
    for here, following in [("/a", "/b"), ("/c#top", "/d")]:
        assert urls(suggest(batched(visits), "pp-co", url=here), "page")[0] == following


def test_searches_sign_outs_and_tokens_are_never_suggested():
    unwanted = [
        "users/sign_out",
        "oauth/callback?code=1",
        "in?token=abc",
        "reboot.cgi",
    ]
    visits = daily(
        "https://ok.example/", *(f"https://{n}.example/{u}" for n, u in enumerate(unwanted))
    )
    visits += [visit | {"transition": "search"} for visit in daily("https://finder.example/rash")]
    visits.sort(key=lambda visit: visit["ts"])
    assert {link["url"] for link in suggest(batched(visits), k=9)} == {"https://ok.example/"}


def test_words_excludes_and_the_ignore_list(tmp_path):
    visits = daily(*(f"https://{name}.example/" for name in ("bank", "news", "mail", "chess")))
    visits[1]["title"] = "Daily Paper"
    (tmp_path / "revisit").mkdir()
    (tmp_path / "revisit/ignore").write_text("# private\n\nBank\\.  # mine\n")

    def hosts(arguments):
        links = records(
            f"revisit suggest -k 9 {arguments}", visits, env={"XDG_CONFIG_HOME": str(tmp_path)}
        )
        return {link["url"][8:-9] for link in links}

    assert hosts("") == {"news", "mail", "chess"}
    assert hosts("--exclude 'mail|chess'") == hosts("-m 'paper NEWS'") == {"news"}


def test_several_users_need_a_choice():
    visits = history("A | A b", "ann", pause=DAY) + history("C d C", "bob", T0 + 2 * DAY)
    with pytest.raises(DataError, match="--user"):
        suggest(batched(visits))
    assert urls(suggest(batched(visits), user="ann"), "activity") == ["/a"]


def test_a_stream_a_table_and_a_store_give_the_same(tmp_path):
    made = "tee stream | ingest --as csv > table.csv; ingest stream --store store"
    assert run(made, PERSON, cwd=tmp_path).returncode == 0
    first, *others = (
        records(f"revisit suggest {source} --at 2027-01-01", cwd=tmp_path)
        for source in ("stream", "table.csv", "store", "< stream")
    )
    assert others == [first] * 3


def test_plain_rows_have_three_fields_whatever_the_title():
    visits = [visit | {"title": "a\tb\nc"} for visit in daily("https://a.example/")]
    (row,) = run("revisit suggest --as plain", visits).stdout.splitlines()
    assert row.split("\t")[:2] == ["https://a.example/", "a\\tb\\nc"]


def test_only_web_addresses_are_links_on_a_terminal(tmp_path):
    run("cat > visits", daily("https://a.example/", "javascript:alert(1)"), cwd=tmp_path)
    shown = on_terminal("revisit suggest visits", cwd=tmp_path)
    assert ";https://a.example/\x1b\\" in shown
    assert "javascript:" in shown
    assert ";javascript:" not in shown


def test_with_no_source_a_terminal_looks_for_browsers(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    assert "no browser's history was found" in on_terminal("revisit suggest", env=home)
