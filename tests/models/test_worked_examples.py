"""Each model on a tiny history. A `start` offer is for the last visit, X, and has not seen it."""

from math import exp, log

import pytest
from pytest import approx

from revisit_tools import Model
from tests.histories import DAY, T0, crowd, history, last_scores, only, predicted


def ranks(text, model, expected, **options):
    found = last_scores(text, model, **options)
    assert found == approx(expected)
    assert list(found) == list(expected)


def test_recent_is_the_latest_distinct_urls_or_starts():
    assert list(last_scores("A b c b d", "recent")) == ["b", "c", "a"]
    assert list(last_scores("A b C d | A e X", "recent", task="start")) == ["a", "c"]


def test_frequent_counts_visits_or_starts():
    ranks("A b b c b c x", "frequent", {"b": 3, "c": 2, "a": 1})
    ranks("A b b b A B X", "frequent", {"a": 2, "b": 1}, task="start")


def test_random_draws_from_what_was_seen_and_depends_on_the_seed():
    draws = {tuple(last_scores("A b c d x", "random", seed=seed)) for seed in range(20)}
    assert {frozenset(draw) for draw in draws} == {frozenset("abcd")}
    assert {draw[0] for draw in draws} == set("abcd")


def test_equal_scores_go_to_the_url_seen_last():
    assert list(last_scores("A b c x", "frequent")) == ["c", "b", "a"]
    # a was visited after b, but b was the later start.
    assert list(last_scores("A B a X", "frequent", task="start")) == ["b", "a"]


def test_empty_places_are_filled_from_recent():
    last = predicted(history("A b | C d a"), "markov", scores=True)[-1]
    assert only(last["offers"]) == ["/b", "/d", "/c"]
    assert only(last["scores"]) == [1, None, None]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # f(1) = 1, f(2) = 4/3 and f(3) = 3/2. The first session is decayed twice.
        ({}, {"b": 0.25 * 1 + 0.5 * 4 / 3, "a": 0.25 * 1.5}),
        ({"raw": True}, {"b": 0.25 * 1 + 0.5 * 2, "a": 0.25 * 3}),
    ],
)
def test_st_fr(options, expected):
    ranks("A A A B | B B | X", "st-fr", expected, alpha=0.5, **options)


def test_st_fr_counts_the_session_in_progress_unless_held_back():
    ranks("A | B X", "st-fr", {"b": 1, "a": 0.75})
    ranks("A | B X", "st-fr", {"a": 0.75}, update="session")


def test_st_co():
    # After a came b, c and a again, at distances 1, 2 and 3; then one decay.
    ranks("A B C A | X", "st-co", {"b": 3 * 0.9, "c": 2 * 0.9, "a": 1 * 0.9})
    # Before a came c (3), b (2) and a (1). b and c tie, and c was the later start.
    ranks("A B C A | X", "st-co", {"c": 5, "b": 5, "a": 2}, symmetric=True, alpha=1.0)
    ranks("A B C A | X", "st-co", {"b": 1}, window=1, alpha=1.0)


def test_pp_co():
    # The first trail gives b 4 and c 3, and is decayed twice; the second gives c 4, decayed once.
    ranks("A b c A c A", "pp-co", {"c": 3 / 16 + 4 / 4, "b": 4 / 16})
    ranks("A b c A c | A", "pp-co", {"c": (3 + 4) / 4, "b": 4 / 4}, decay_per="session")


def test_pp_co_holds_counts_back():
    assert list(last_scores("A b c a", "pp-co")) == ["b"]
    assert list(last_scores("A b c a", "pp-co", update="trail")) == []
    assert list(last_scores("A b c A", "pp-co", update="trail")) == ["b", "c"]
    assert list(last_scores("A b c A", "pp-co", update="session")) == []
    ranks("A b c | A", "pp-co", {"b": 4 / 4, "c": 3 / 4}, update="session")


def test_pp_seq_ranks_an_end_by_its_best_run():
    # d ends a-b-d twice. c ends three runs, but each of them only once.
    ranks("A b d A b d A e c A f c A g c A", "pp-seq", {"d": 2, "c": 1}, alpha=1.0)
    ranks("A b c A", "pp-seq", {"b": 0.25}, length=2)


def test_pp_start_counts_a_url_once_per_trail():
    ranks("A b c b A c E f A", "pp-start", {"c": 0.5**3 + 0.5**2, "b": 0.5**3}, alpha=0.5)


def test_rules_rank_by_the_most_confident_rule_with_support():
    # a is in four sessions, b with it in three, c in two, and d in only one.
    ranks("A B C | A B C | A B | A D | A X", "st-rules", {"b": 3 / 4, "c": 2 / 4})
    # {a} → c holds in 2 of 4 trails and {b} → c in 2 of 3, but {a, b} → c in 2 of 2.
    ranks("A b c A b c A A B | A b", "pp-rules", {"c": 1})


def test_markov_counts_followers_within_sessions_for_everyone():
    ranks(crowd("a b", "a b", "a c", "a", "d", "a"), "markov", {"b": 2, "c": 1})
    ranks(crowd("a b", "a"), "markov", {}, scope="user")


def test_frecency():
    # b: two links 30 days apart, so the older counts half. a: typed once, on the first day.
    visits = history("A b | X b y", pause=30 * DAY)
    today, per_day = T0 // DAY + 30, log(2) / 30
    expected = {"x": today + log(100) / per_day, "b": today + log(50 + 25) / per_day}
    ranks(visits, "frecency", expected | {"a": today - 30 + log(100) / per_day})


def test_frecency_samples_ten_visits_and_skips_reloads():
    visits = history("A" + " b" * 21 + " x")
    visits[-2]["transition"] = "reload"
    score = last_scores(visits, "frecency")["b"]
    assert exp((score - T0 // DAY) * log(2) / 30) == approx(20 / 10 * (10 * 50))


def test_most_visited():
    # Three visits in a's trail a week ago weigh 1 + 2/2, and one today weighs 1 + 2/1.
    expected = {"a": 2 * (1 + log(3)), "d": 3 * 1}
    ranks(history("A b c | D X", pause=7 * DAY), "most-visited", expected, task="start")
    ranks(history("A b c | D X", pause=91 * DAY), "most-visited", {"d": 3}, task="start")


def test_nb():
    # Of six visits, two went to a, so μ·P(a) = 6 · 2/6. Only c came two steps after an a.
    visits = crowd("a b c", "a b c") + history("a", begin=T0 + DAY)
    expected = {"c": log(2 / 6) + log((2 + 2) / (2 + 6)), "b": log(2 / 6) + log((0 + 2) / (2 + 6))}
    ranks(visits, "nb", expected, smoothing=6.0)


def test_freezing_stops_counts_and_decay_but_not_recent():
    ranks("A | B B | B X", "st-fr", {"a": 1}, freeze=T0 + 60)
    assert list(last_scores("A | B B | B X", "recent", task="start", freeze=T0 + 60)) == ["b", "a"]


def test_a_weaker_run_does_not_lower_an_ends_rank():
    ranks("A b d A b d A e d A", "pp-seq", {"d": 2}, alpha=1.0)


def test_scores_that_differ_only_by_rounding_are_equal():
    class Sums(Model):
        def observe(self, context):
            pass

        def scores(self, context, k, barred):
            return {"/a": 0.1 + 0.2, "/b": 0.3}

    assert list(last_scores("A b x", Sums)) == ["b", "a"]


def test_rules_cut_a_long_trail_into_sets_of_50():
    trail = "A " + " ".join(f"p{n}" for n in range(1, 60))
    assert set(last_scores(f"{trail} | {trail} | A", "pp-rules", k=99)) == {
        f"p{n}" for n in range(1, 50)
    }


def test_frecency_does_not_take_a_known_kind_of_start_for_typed():
    scores = last_scores("a b x", "frecency")
    assert scores["a"] == scores["b"]


def test_most_visited_still_counts_the_90th_day():
    assert "a" in last_scores(history("A | X", pause=90 * DAY), "most-visited", task="start")


def test_a_day_of_silence_ends_a_session_whatever_its_number():
    visits = [visit | {"session": 1} for visit in history("A b | c b", pause=DAY + 60)]
    visits.insert(2, visits[0] | {"ts": T0 + DAY - 60, "user": "another"})
    ranks(visits, "markov", {})
