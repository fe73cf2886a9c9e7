import orjson
import pytest

from revisit_tools.models import MODELS
from tests.helpers import records, run
from tests.histories import history, random_history

VISITS = random_history(3, visits=80)


def labels(command):
    offers = [visit["offers"] for visit in records(command, VISITS) if "offers" in visit]
    return {task: list(by_model) for each in offers for task, by_model in each.items()}


def test_any_task_models_run_the_tasks_of_the_others_or_else_next():
    assert labels("predict recent") == {"next": ["recent"]}
    assert labels("predict st-fr pp-co recent") == {
        "start": ["st-fr", "recent"],
        "page": ["pp-co", "recent"],
    }


def test_a_sweep_runs_every_value_and_labels_what_is_not_the_default():
    assert labels("predict st-fr recent --alpha 0.5,0.75,1 --no-fill")["start"] == [
        "st-fr alpha=0.5 fill=false",
        "st-fr fill=false",
        "st-fr alpha=1 fill=false",
        "recent fill=false",
    ]


def test_a_second_predict_adds_to_the_first_and_a_sweep_equals_separate_runs():
    apart = run("predict st-fr --alpha 0.2 | predict st-fr --alpha 1", VISITS)
    assert apart.stdout == run("predict st-fr --alpha 0.2,1", VISITS).stdout


def test_a_rerun_replaces_all_of_its_earlier_offers():
    again = records("predict recent --scores | predict recent --freeze 2100-01-01", VISITS)
    assert not any(visit["offers"]["next"] or visit["scores"]["next"] for visit in again)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("st-fr --alpha 1.5", "from 0 to 1"),
        ("st-fr --alpha=-0.1", "from 0 to 1"),
        ("st-fr --alpha nan", "from 0 to 1"),
        ("st-fr --alpha high", "--alpha cannot be"),
        ("st-fr --update trail", "use visit or session"),
        ("st-fr --task page", "is for the start task"),
        ("recent --alpha 0.5", "not a parameter of recent"),
        ("recent --task last", "choose from start"),
        ("recent --scope world", "user or site"),
        ("recent --freeze soon", "not a date"),
        ("markow", "choose from"),
        ("/etc/passwd", "files go after -i"),
        ("missing.py:Mine", "there is no file"),
    ],
)
def test_bad_usage_says_what_would_work(arguments, message):
    done = run(f"predict {arguments}", VISITS)
    assert (done.returncode, done.stdout) == (2, "{")
    assert message in done.stderr


def test_a_users_own_model_runs_in_the_same_loop(tmp_path):
    (tmp_path / "mine.py").write_text("""
from dataclasses import dataclass, field
from revisit_tools import Model

@dataclass
class Longest(Model):
    window: int = 1
    seen: dict = field(default_factory=dict)

    def observe(self, context):
        self.seen[context.url] = len(context.url) * self.window

    def scores(self, context, k, barred):
        return self.seen
""")
    command = "predict mine.py:Longest -k 2 --window 2 --scores"
    last = records(command, history("Aaa b cc dddd"), cwd=tmp_path)[-1]
    assert last["offers"] == {"next": {"Longest window=2": ["/aaa", "/cc"]}}
    assert last["scores"] == {"next": {"Longest window=2": [8, 6]}}


def test_models_lists_every_model_with_its_defaults():
    listed = {row["model"]: row for row in records("revisit models")}
    assert list(listed) == list(MODELS)
    assert (listed["pp-co"]["task"], listed["pp-co"]["params"]["window"]) == ("page", 4)


OWN = """
from dataclasses import dataclass
import numpy as np
from beside import URL
from revisit_tools import Model

@dataclass
class Mine(Model):
    depth: int = 1
    alpha: float = 2.0

    def observe(self, context):
        print("debugging")

    def scores(self, context, k, barred):
        return ANSWER
"""


def run_own(tmp_path, answer, arguments=""):
    (tmp_path / "beside.py").write_text("URL = '/x'")
    (tmp_path / "own.py").write_text(OWN.replace("ANSWER", answer))
    return run(f"predict {tmp_path}/own.py:Mine {arguments}", history("A"))


def test_an_own_model_may_have_parameters_neighbours_numpy_and_prints(tmp_path):
    answer = "{URL: np.float32(self.depth * self.alpha)}"
    done = run_own(tmp_path, answer, "--set depth=1,2 --alpha 3 --scores")
    assert orjson.loads(done.stdout)["scores"]["next"] == {
        "Mine alpha=3": [3],
        "Mine depth=2 alpha=3": [6],
    }
    assert "debugging" in done.stderr


@pytest.mark.parametrize("answer", ["[URL]", "{URL: float('nan')}", "{URL: 'high'}"])
def test_scores_that_cannot_be_ranked_are_refused(tmp_path, answer):
    assert "Mine.scores must give a dict" in run_own(tmp_path, answer).stderr
