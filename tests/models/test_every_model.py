"""What must hold for each model, on each task that it can do, in each scope."""

import pickle

import pytest

from revisit_tools import batched
from revisit_tools.models import MODELS, catalogue
from revisit_tools.models.replay import Replay
from revisit_tools.models.runs import plan_runs
from revisit_tools.tasks import TASKS
from tests import oracles
from tests.histories import only, predicted, random_history, with_trails

VISITS = with_trails(random_history(seed=1, visits=400, users=4))
MIDWAY = VISITS[250]["ts"]


def own_tasks(model):
    return catalogue.own_tasks(catalogue.find_model(model)) or TASKS


@pytest.fixture(params=[(m, t) for m in MODELS for t in own_tasks(m)], ids="-".join)
def run(request):
    model, task = request.param

    def replay(visits, **options):
        return predicted(visits, model, task=task, scores=True, **options)

    replay.model, replay.task = model, task
    return replay


@pytest.fixture(params=["user", "site"])
def scope(request):
    return request.param


@pytest.mark.parametrize("freeze", [None, MIDWAY])
def test_cutting_off_the_future_changes_no_offer(run, scope, freeze):
    whole = run(VISITS, scope=scope, freeze=freeze)
    assert any(only(visit["offers"]) for visit in whole if "offers" in visit)
    for cut in (1, 90, 251, 333):
        assert run(VISITS[:cut], scope=scope, freeze=freeze) == whole[:cut]


def test_batch_size_changes_nothing(run, scope):
    assert run(VISITS, scope=scope, batch=1) == run(VISITS, scope=scope, batch=97)


def test_an_empty_history_and_a_first_visit_work(run, scope):
    assert run([], scope=scope) == []
    assert only(run(VISITS[:1], scope=scope)[0]["offers"]) in ([], [VISITS[0]["url"]])


@pytest.mark.parametrize("k", [1, 5])
def test_offers_are_distinct_known_and_never_barred(run, scope, k):
    for at, visit in enumerate(run(VISITS[:150], scope=scope, k=k)):
        if run.task == "start" and not visit["start"]:
            assert "offers" not in visit
            continue
        offers = only(visit["offers"])
        assert len(set(offers)) == len(offers) <= k
        assert set(offers) <= {earlier["url"] for earlier in VISITS[: at + (run.task == "item")]}
        assert not set(offers) & oracles.barred(VISITS, at, run.task)


def test_a_longer_list_begins_with_the_shorter(run, scope):
    for short, long in zip(
        run(VISITS, scope=scope, k=2), run(VISITS, scope=scope, k=5), strict=True
    ):
        if "offers" in short:
            assert only(short["offers"]) == only(long["offers"])[:2]


def test_other_users_change_nothing_in_user_scope(run):
    def own(visits):
        return [visit for visit in visits if visit["user"] == "u1"]

    assert own(run(VISITS, scope="user")) == run(own(VISITS), scope="user")


def test_once_frozen_other_users_change_nothing(run, scope):
    def own(visits):
        return [visit for visit in visits if visit["user"] == "u1" or visit["ts"] < MIDWAY]

    options = {"scope": scope, "freeze": MIDWAY, "k": 7}
    assert own(run(VISITS, **options)) == run(own(VISITS), **options)


@pytest.mark.parametrize("freeze", [None, MIDWAY])
def test_resumed_equals_replayed(run, scope, freeze):
    replay = Replay(plan_runs([run.model], run.task, scope=scope), k=7, freeze=freeze, scores=True)
    resumed = []
    for batch in batched(random_history(seed=1, visits=400, users=4), 110).batches:
        resumed += replay.offer(batch).records()
        replay = pickle.loads(pickle.dumps(replay))
    assert resumed == run(VISITS, scope=scope, freeze=freeze, k=7)


def test_frozen_models_offer_from_the_date_on(run, scope):
    offered = [
        visit["ts"] for visit in run(VISITS, scope=scope, freeze=MIDWAY) if "offers" in visit
    ]
    asked = [v["ts"] for v in VISITS if v["ts"] >= MIDWAY and (v["start"] or run.task != "start")]
    assert offered == asked


def test_each_offer_has_a_reason(run):
    for visit in run(VISITS, reasons=True):
        if "offers" in visit:
            assert len(only(visit["reasons"])) == len(only(visit["offers"]))
            assert all(only(visit["reasons"]))


@pytest.mark.parametrize("model", [model for model in MODELS if "start" in own_tasks(model)])
def test_a_start_offer_knows_nothing_of_its_own_visit(model, scope):
    def offer(visits):
        last = predicted(visits, model, task="start", scope=scope, scores=True)[-1]
        return last["offers"], last["scores"]

    for at in [at for at, visit in enumerate(VISITS) if visit["start"]][20::25]:
        other = {"url": "https://c.example/", "transition": "search", "referrer": "/", "title": "x"}
        assert offer([*VISITS[:at], VISITS[at] | other]) == offer(VISITS[: at + 1])
