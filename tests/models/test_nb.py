import orjson
import pytest

from revisit_tools.stream.times import format_date
from tests import oracles
from tests.helpers import run
from tests.histories import DAY, T0, history, only, predicted, random_history, with_trails


def assert_like(oracle, visits, at, offered, weights=(1,)):
    _, (session, _), _ = oracles.situation(visits, at)
    expected = oracle.scores(session, weights)
    scores = only(offered["scores"])
    assert scores == pytest.approx(sorted(expected.values(), reverse=True)[:3])
    assert scores == pytest.approx([expected[url] for url in only(offered["offers"])])


def weights_file(tmp_path, **record):
    path = tmp_path / "weights.jsonl"
    path.write_bytes(orjson.dumps(record))
    return str(path)


@pytest.mark.parametrize("seed", range(3))
def test_nightly_fits_follow_the_formula(seed):
    visits = with_trails(random_history(seed, visits=600, users=2, urls=150))
    for at, offered in list(enumerate(predicted(visits, "nb", scores=True, fill=False)))[::7]:
        training = [visit for visit in visits if visit["ts"] < offered["ts"] // DAY * DAY]
        assert_like(oracles.NaiveBayes(training), visits, at, offered)


def test_only_the_latest_50_urls_of_a_long_session_count():
    words = " ".join(f"p{n * 7 % 90}" for n in range(130))
    visits = with_trails(history(f"{words} | {words[:300]}"))
    freeze = T0 + 1800
    offered = predicted(visits, "nb", scores=True, fill=False, freeze=freeze)
    assert_like(oracles.NaiveBayes(visits[:130]), visits, len(visits) - 1, offered[-1])


@pytest.mark.parametrize("weights", [[0.6, 0.3, 0.1], [1, 0, 0], [0.2] * 5])
def test_weighted_stages_follow_the_formula(tmp_path, weights):
    outage = range(T0 + 10 * DAY, T0 + 12 * DAY + 3600)
    visits = with_trails([v for v in random_history(5, 900, 2, 60) if v["ts"] not in outage])
    freeze = T0 + 14 * DAY + 600
    path = weights_file(tmp_path, interval=2, until=format_date(freeze), weights=weights)
    training = [visit for visit in visits if visit["ts"] < freeze]
    oracle = oracles.NaiveBayes(training, lambda ts: (freeze - ts - 1e-3) // (2 * DAY))
    assert not oracle.sizes[1]
    offers = predicted(visits, "nb", weights=path, freeze=freeze, scores=True, fill=False)
    assert len(visits) > len(training) + 20
    for at in range(len(training), len(visits), 5):
        assert_like(oracle, visits, at, offers[at], weights)


def test_weights_are_never_scored_on_the_visits_that_they_were_fitted_to(tmp_path):
    visits = with_trails(random_history(2, 900, 2, 60))
    trial, until = T0 + 8 * DAY, T0 + 12 * DAY
    dates = {"trial_until": format_date(trial), "until": format_date(until)}
    path = weights_file(tmp_path, interval=3, trial_weights=[0, 1], weights=[1, 0], **dates)
    offers = predicted(visits, "nb", weights=path, scores=True, fill=False)
    assert [("offers" in v) for v in offers] == [v["ts"] >= trial for v in offers]
    for at in [at for at, visit in enumerate(visits) if visit["ts"] >= trial][::20]:
        night = visits[at]["ts"] // DAY * DAY
        training = [visit for visit in visits if visit["ts"] < night]
        oracle = oracles.NaiveBayes(training, lambda ts, end=night: (end - ts - 1e-3) // (3 * DAY))
        assert_like(oracle, visits, at, offers[at], [1, 0] if night >= until else [0, 1])


@pytest.mark.parametrize(
    "content",
    ["", "not json", "[1]", '{"ts": 1}', '{"interval": 1, "until": "2020-01-01", "weights": [-1]}'],
)
def test_a_weights_file_that_is_not_ours_is_refused(tmp_path, content):
    (tmp_path / "w").write_text(content)
    done = run("predict nb --weights w", history("A b"), cwd=tmp_path)
    assert done.returncode == 1
    assert "make one with: timeweights" in done.stderr
