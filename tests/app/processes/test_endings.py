"""However a run ends, it is kept, or the person is told what was."""

import os
import pty
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

import pgarcade
from pgarcade.runs.store import files
from tests.app.processes.test_real import all_gone
from tests.helpers import same_weights, toy, wait

COMMAND = [sys.executable, "-m", "pgarcade"]
IMPATIENT_APP = """from pgarcade.app.tui import signals
from pgarcade.cli import main
signals.RESTORING_SECONDS = 0.1  # this wait begins only once the run is saved
main()
"""
SLOW = """import pathlib, time
calls = []
def f(episode):
    calls.append(1)
    if len(calls) > 4:
        pathlib.Path("stuck").touch()
        {}
    return episode.rewards
"""


@pytest.mark.slow
@pytest.mark.parametrize("terminal_is", ["closed", "stalled"])
def test_saving_never_waits_for_the_terminal(home, tmp_path, terminal_is):
    """Nobody reads this terminal, so the app is sure to be blocked in a write when it is ended."""
    ours, theirs = pty.openpty()
    trace, size = tmp_path / "trace.csv", {"COLUMNS": "200", "LINES": "50"}
    command = [sys.executable, "-c", IMPATIENT_APP, "watch", "catch", "--trace", trace]
    with psutil.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | size
    ) as app:
        try:
            os.set_blocking(ours, False)

            def has_trained():
                try:
                    os.read(ours, 2**20)
                finally:
                    return trace.exists() and trace.stat().st_size > 10_000  # noqa: B012

            wait(has_trained)
            written = []

            def is_blocked():  # it has stopped asking for updates
                os.write(ours, b"t")
                written.append(trace.stat().st_size)
                return len(written) > 100 and written[-100] == written[-1]

            wait(is_blocked)
            processes = [app, *app.children()]
            if terminal_is == "closed":
                os.close(ours)
            app.send_signal(signal.SIGHUP if terminal_is == "closed" else signal.SIGTERM)
            assert all_gone(processes)
        finally:
            app.kill() if app.poll() is None else None
    (saved,) = (home / "autosaves").iterdir()
    assert pgarcade.load(saved).steps > 0


def test_a_watched_run_is_saved_when_it_reaches_its_stop(terminal, tmp_path):
    out, trace = tmp_path / "run.safetensors", tmp_path / "trace.csv"
    terminal.start("watch", "catch", "--steps", "1", "--out", str(out), "--trace", str(trace))
    terminal.see("finished")
    assert pgarcade.load(out).steps == len(trace.read_text().splitlines()) - 1 == 1920


@pytest.mark.parametrize("stall", ["time.sleep(1000)", "while True: pass"])
def test_quitting_in_a_long_update_saves_the_one_before(terminal, tmp_path, monkeypatch, stall):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slow.py").write_text(SLOW.format(stall))
    terminal.start("watch", "catch", "--envs", "2", "--advantage", "slow.py:f", "--out", "run")
    wait((tmp_path / "stuck").exists)
    terminal.press("q")
    terminal.see("status 0")
    expected = pgarcade.train("catch", envs=2, advantage="slow.py:f", steps=480)
    assert same_weights(pgarcade.load(tmp_path / "run").weights, expected.weights)


@pytest.mark.usefixtures("unforked")
def test_quitting_says_what_it_is_waiting_for(terminal):
    terminal.start("watch", "catch")
    terminal.see("last batch")
    (worker,) = terminal.processes(".worker")
    worker.suspend()
    terminal.press("q")
    terminal.see("Waiting for the trainer")
    worker.resume()
    terminal.see("The run is kept in")


@pytest.mark.parametrize("command", ["watch", "train"])
def test_a_failed_last_save_exits_with_1_and_keeps_the_run(terminal, home, tmp_path, command):
    out = tmp_path / "stick" / "run.safetensors"
    terminal.start(command, "catch", "--steps", "100000000", "--out", str(out))
    terminal.see("last batch" if command == "watch" else "average score")
    shutil.rmtree(out.parent)
    terminal.press("q") if command == "watch" else terminal.shell.children()[0].terminate()
    terminal.see("status 1\n")
    (spare,) = (home / "autosaves").iterdir()
    assert f"its folder has gone. The run is kept in {spare} instead" in terminal.text()
    assert pgarcade.load(spare).steps > 0


def test_a_failed_autosave_exits_with_1_and_still_gives_the_result(cli, home):
    home.touch()
    status, out, err = cli("train", "catch", "--steps", 1, "--json")
    assert (status, '"checkpoint": null' in out, "PGARCADE_HOME" in err) == (1, True, True)


def test_an_environment_that_ends_its_process_is_reported_with_what_was_kept(cli, terminal):
    faulty = (toy("Faulty"), "--env-arg", "fault=vanish", "--rollout", "3")
    status, _, err = cli("train", *faulty)
    assert status == 1
    assert "exited with status 0. Nothing of this run had been saved yet." in err

    terminal.start("watch", *faulty, "--pace", "0.01", size=(200, 30))
    terminal.see("last batch")
    terminal.press("Space", "s")
    terminal.see("Saved")
    terminal.press("Space", *"+" * 7)
    terminal.see("The run is kept as far as step")


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize(("command", "module"), [("envs", "numpy"), ("eval catch", "torch.nn")])
def test_a_signal_during_start_up_gives_no_traceback(tmp_path, number, command, module):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        f"sys.addaudithook(lambda event, about: event == 'import' and about[0] == {module!r}"
        f" and signal.raise_signal(signal.{number}))"
    )
    env = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}"}
    done = subprocess.run([*COMMAND, *command.split()], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_importing_pgarcade_leaves_a_programs_signals_alone():
    code = "import signal, pgarcade; print(signal.getsignal(signal.SIGTERM) == signal.SIG_DFL)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["envs", "envs --json", "--help"])
def test_stdout_on_a_full_disk_is_an_error_in_words(command):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, *command.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr == b"pgarcade: Could not print the result: No space left on device.\n"


def test_scratch_files_from_a_kill_are_swept_away(tmp_path):
    def killed_while_writing(name):
        code = (
            "import os, sys, pathlib; from pgarcade.runs.store.files import replacing\n"
            "with replacing(pathlib.Path(sys.argv[1])) as scratch: scratch.touch(); os._exit(9)"
        )
        before = set(tmp_path.iterdir())
        subprocess.run([sys.executable, "-c", code, tmp_path / name])
        (left,) = set(tmp_path.iterdir()) - before
        return left

    theirs = tmp_path / ".theirs.partial"
    theirs.touch()
    _, old, busy = map(killed_while_writing, ("run", "old", "busy"))
    for path in (old, theirs):
        os.utime(path, (0, 0))
    with files.replacing(tmp_path / "run") as scratch:
        scratch.touch()
    assert set(tmp_path.iterdir()) == {tmp_path / "run", busy, theirs}
