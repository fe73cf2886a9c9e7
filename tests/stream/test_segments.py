import pytest

from revisit_tools import batched, sessionize, visits_of
from tests.helpers import records, run
from tests.histories import history, random_history, with_trails


def visit(ts, url="/", user="me", **fields):
    return {"ts": ts, "user": user, "url": url, **fields}


def test_a_session_ends_after_more_than_the_gap_for_that_user():
    visits = [
        visit(0),
        visit(1800),
        visit(3000, user="you"),
        visit(3600.5),
        visit(3601, user="you"),
    ]
    assert [v["session"] for v in visits_of(sessionize(batched(visits)))] == [1, 1, 1, 2, 1]
    assert [v["session"] for v in records("sessionize --gap 10m", visits)] == [1, 2, 1, 3, 2]


def test_the_gap_is_a_day_at_most():
    done = run("sessionize --gap 25h", [visit(0)])
    assert (done.returncode, "24h" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("second", "starts"),
    [
        *((visit(1, transition=t), True) for t in ("typed", "bookmark", "search", "external")),
        *((visit(1, "http://b/", transition=t), False) for t in ("link", "form", "reload", "back")),
        (visit(1801, transition="link"), True),
        (visit(1, "http://b/"), True),
        (visit(1, "http://b/?q"), False),
        (visit(120, "http://b/page"), False),
        (visit(121, "http://b/page"), True),
        (visit(121, "http://a/"), False),
        (visit(121, "http://b/", referrer="http://c/"), False),
    ],
)
def test_what_starts_a_trail(second, starts):
    assert with_trails([visit(0, "http://a/page"), second])[1]["start"] is starts


def test_a_visit_joins_its_referrers_trail_so_tabs_interleave():
    visits = history("A B c d e")
    visits[2]["referrer"], visits[4]["referrer"] = "/a", "/b"
    assert [visit["trail"] for visit in with_trails(visits)] == [1, 2, 1, 1, 2]


def test_a_missing_stage_is_derived_with_its_defaults():
    whole = run("sessionize | trails | predict st-fr", random_history(0)).stdout
    assert whole == run("predict st-fr", random_history(0)).stdout


def test_rewriting_a_field_drops_those_derived_from_it_and_keeps_unknown_ones():
    visits = [visit(0, mine={"a": [1, None, 2.5]})]
    assert records("predict recent | sessionize", visits) == [visits[0] | {"session": 1}]
    assert "offers" not in records("predict recent | trails", visits)[0]


def test_null_means_absent():
    nulls = dict.fromkeys(
        ("title", "referrer", "transition", "session", "trail", "start", "offers")
    )
    visits = [visit(n, f"/{n % 3}") for n in range(9)]
    with_nulls = [each | nulls for each in visits]
    assert records("predict markov | score", with_nulls) == records(
        "predict markov | score", visits
    )
