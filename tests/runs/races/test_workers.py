"""The processes that train the command's race."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.helpers import PATIENCE, wait

pytestmark = pytest.mark.slow  # each test starts a process that loads torch
ONE_RUN = ("race", "catch", "--recipes", "to-go", "--envs", "2", "--seeds", "1")
FUNCTIONS = """
import os, pathlib
def dies(episode):
    os._exit(3)
def fails(episode):
    raise KeyError("mine")
def chatters(episode):
    print("chatter")
    return episode.rewards + episode.values
def shows_itself(episode):
    pathlib.Path("training").touch()
    return episode.rewards
"""


@pytest.fixture(autouse=True)
def functions(tmp_path):
    (tmp_path / "mine.py").write_text(FUNCTIONS)


@pytest.mark.parametrize(
    ("function", "words"),
    [("dies", "A run's process died"), ("fails", "mine.py, line 6: KeyError")],
)
def test_a_run_that_fails_or_kills_its_process_is_an_error_in_words(cli, function, words):
    status, out, err = cli(*ONE_RUN, "--updates", 1, "--advantage", f"mine.py:{function}")
    assert (status, out) == (1, "")
    assert words in err
    assert "Traceback" not in err


@pytest.mark.usefixtures("unforked")
def test_a_worker_passes_on_advice_prints_nothing_and_imports_no_stray_file(cli):
    Path("random.py").write_text("raise SystemExit('This is not the standard library.')")
    status, out, err = cli(*ONE_RUN, "--updates", 1, "--advantage", "mine.py:chatters", "--json")
    assert status == 0, err
    assert len(json.loads(out)["runs"]) == 1
    assert "to-go, seed 0: Your function reads the episode's values" in err
    assert "chatter" not in err


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a signal from one process to another")
@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
@pytest.mark.usefixtures("unforked")
def test_no_worker_outlives_the_command(tmp_path, ending):
    endless = ["--steps", str(10**9), "--advantage", "mine.py:shows_itself"]
    with subprocess.Popen(
        [sys.executable, "-m", "pgarcade", *ONE_RUN, *endless],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        try:
            wait((tmp_path / "training").exists)
            children = psutil.Process(command.pid).children(recursive=True)
            assert children
            if ending == "Ctrl-C":
                os.killpg(command.pid, signal.SIGINT)
                _, err = command.communicate(timeout=PATIENCE)
                assert (command.returncode, err.strip()) == (130, "")
        finally:
            command.kill()
        wait(lambda: all(has_ended(child) for child in children))
