"""Tab presses in real shells."""

import shlex
import time

import pytest

from revisit_tools.cli.completions import scripts
from revisit_tools.cli.reference import reference
from tests.helpers import ROOT, program, run

FOLDER = ROOT / "completions"
SHELLS = {
    "bash": ("bash --norc", f"source {FOLDER}/revisit.bash"),
    "zsh": ("zsh -f", f"fpath=({FOLDER} $fpath); autoload -U compinit; compinit -u -D"),
    "fish": ("fish --no-config", f"source {FOLDER}/revisit.fish"),
}
COMPLETED = {
    "revisit reco": "revisit recommend",
    "predict st-f": "predict st-fr",
    "revisit predict recent most": "revisit predict recent most-visited",
    "predict --task sta": "predict --task start",
    "predict --sym": "predict --symmetric",
    "ingest --format combi": "ingest --format combined",
    "ingest firef": "ingest firefox",
    "ingest my-a": "ingest my-access.log",
    "score --as cs": "score --as csv",
    "cat x | trails -o my-a": "cat x | trails -o my-access.log",
    "revisit suggest --model frec": "revisit suggest --model frecency",
    "revisit demo per": "revisit demo person",
}


def test_generated_files_have_not_drifted():
    assert {path.name: path.read_text() for path in FOLDER.iterdir()} == scripts(), (
        "make completions"
    )
    assert (ROOT / "docs/reference.md").read_text() == reference(), "make reference"


def test_shell_scripts_pass_shellcheck():
    done = run(f"{program('shellcheck')} -s bash {FOLDER}/revisit.bash {ROOT}/.ci/run")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, tmp_path):
    program(shell)
    (tmp_path / "my-access.log").touch()
    start, setup = SHELLS[shell]

    def tmux(*words):
        command = shlex.join([program("tmux"), "-S", "socket", "-f", "/dev/null", *words])
        return run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}).stdout

    def wait_for(text):
        for _ in range(300):
            if text in (screen := tmux("capture-pane", "-p")):
                return
            time.sleep(0.05)
        pytest.fail(f"{text!r} is not in:\n{screen}")

    tmux("new-session", "-d", "-x", "200", start)
    try:
        tmux("send-keys", f"{setup}; echo set' 'up", "Enter")
        wait_for("set up")
        for typed, completed in COMPLETED.items():
            tmux("send-keys", "C-u", typed, "Tab")
            wait_for(completed)
    finally:
        tmux("kill-server")
