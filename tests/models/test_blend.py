import random

import orjson
import pytest

from revisit_tools import batched, predict, score
from revisit_tools.apps.blend_training import cases_of
from revisit_tools.apps.demo.person import person_history
from revisit_tools.models.blend.features import column_reasons
from revisit_tools.models.blend.model import Blend
from revisit_tools.tasks import TASKS
from tests.helpers import records, run
from tests.histories import DAY, T0, crowd, history, last_scores, only, predicted

RIVALS = {
    "start": ("recent", "frequent", "st-fr", "st-co", "frecency", "most-visited"),
    "page": ("recent", "frequent", "pp-co", "pp-seq", "pp-start", "frecency"),
    "next": ("recent", "markov", "pp-co"),
    "path": ("recent", "nb", "pp-co"),
}


@pytest.mark.parametrize("task", TASKS)
def test_it_beats_every_rival_on_a_person_that_it_was_not_trained_on(task):
    visits = batched(person_history(6000, seed=7))
    ours, *others = score(predict(visits, "blend", *RIVALS[task], task=task))
    assert ours["success"] > max(row["success"] for row in others)


def test_it_is_the_default():
    assert list(records("predict", history("A b"))[-1]["offers"]["next"]) == ["blend"]


@pytest.mark.parametrize("task", ["next", "path"])
@pytest.mark.parametrize("freeze", [None, T0 + DAY])
def test_a_url_is_offered_to_a_stranger_only_once_three_others_have_been_there(task, freeze):
    def offers(others):
        visits = crowd(*["a b secret secret b secret"] * others) + history("a", begin=T0 + DAY)
        return last_scores(visits, "blend", task=task, freeze=freeze)

    assert "secret" not in offers(2)
    assert "secret" in offers(3)


def test_no_user_is_ever_offered_what_fewer_than_three_others_know():
    rng = random.Random(0)
    visits = crowd(
        *(" ".join(f"p{int(300 * rng.random() ** 3)}" for _ in range(6)) for _ in range(300))
    )
    visitors, strangers_offers = {}, 0
    for visit in predicted(visits, "blend", task=list(TASKS), k=50):
        for by_model in visit["offers"].values():
            for url in by_model["blend"]:
                assert visit["user"] in visitors[url] or len(visitors[url]) >= 3
                strangers_offers += visit["user"] not in visitors[url]
        visitors.setdefault(visit["url"], set()).add(visit["user"])
    assert strangers_offers > 1000


def test_it_learns_a_habit_that_is_the_opposite_of_the_usual():
    """This person always takes up what they have left alone for longest, bar a random few."""
    rng, sites, words = random.Random(0), [f"S{n}" for n in range(10)], []
    for _ in range(3000):
        sites.append(sites.pop(rng.randrange(3)))
        words.append(sites[-1])
    visits = history(" | ".join(words))
    (late,) = score(predict(batched(visits), task="start"), since=visits[2000]["ts"])
    (early,) = score(predict(batched(visits[:60]), task="start"))
    assert late["success"] > 0.9 > early["success"]


def test_frozen_sessions_leave_no_mark_on_each_other():
    past, probe = crowd(*["a b c", "a c d"] * 5), history("a b", begin=T0 + 3 * DAY)
    noise = crowd(*["a b d"] * 30, begin=T0 + DAY)
    alone, after_noise = (
        last_scores(visits, "blend", freeze=T0 + DAY)
        for visits in (past + probe, past + noise + probe)
    )
    assert alone == after_noise
    assert alone != last_scores(past + noise + probe, "blend")


def test_reasons_name_the_signal():
    visits = history(" | ".join(f"Home n{n} door room" for n in range(20)) + " | Home other door")
    last = predicted(visits, "blend", reasons=True)[-1]
    assert only(last["offers"])[0] == "/room"
    assert any(word in only(last["reasons"])[0] for word in ("follows", "next", "after"))


def test_the_shipped_weights_are_small_plain_numbers_that_fit_the_features():
    content = Blend.starting_weights.read_bytes()
    assert len(content) < 300_000
    weights = orjson.loads(content)
    assert list(weights) == list(TASKS)
    for task, rows in weights.items():
        assert len(rows) == len(column_reasons(task)) + 1
        assert {type(value) for row in rows for value in row} == {float}


def test_compiled_code_is_kept_in_the_users_cache_and_compiling_is_announced(tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    first, second = (run("predict -v", history("A b c | A b c"), env=env) for _ in range(2))
    assert "compiling" in first.stderr
    assert "compiling" not in second.stderr
    assert first.stdout == second.stdout
    assert list(tmp_path.rglob("*.nbc"))


def test_it_learns_each_task_from_that_tasks_own_answers():
    visits = history("A b c d | A b c d | A", pause=DAY)
    for task, hits_after_a in [("next", 1), ("page", 3), ("path", 2)]:
        (_, hits), *_ = [case for case in cases_of(batched(visits), task) if len(case[1]) == 3]
        assert hits.sum() == hits_after_a
