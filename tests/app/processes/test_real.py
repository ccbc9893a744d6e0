import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

import pgarcade
from tests.helpers import same_weights, toy, wait

BASKET = (185, 134, 78)


def all_gone(processes):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return wait(lambda: not any(map(lives, processes)), lambda: processes)


def shows_the_game(display):
    return (np.asarray(display.grab())[..., :3] == BASKET).all(axis=2).sum() > 40


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
def test_pick_catch_see_it_learn_pause_and_read_a_steps_credit(display, terminal, size):
    terminal.start(size=size)
    terminal.see("Eight fruit fall")
    terminal.press("Enter")
    terminal.see("last batch")
    wait(lambda: display.window() and shows_the_game(display))
    display.press("plus", "plus", "plus")
    terminal.see("pace max")
    terminal.see("goal at")

    display.press("space", "Home", "r")
    terminal.see("Step 14:")
    terminal.see("w = Σ γᵏr − b =")
    before = display.grab().tobytes()
    display("mousemove", "--window", display.window(), 950, 680, "mousedown", 1)
    wait(lambda: "Step 14:" not in terminal.text())
    display("mousemove", "--window", display.window(), 5, 300, "mouseup", 1)
    terminal.see("Step 0:")
    terminal.press("End")
    wait(lambda: display.grab().tobytes() != before)

    processes = terminal.processes()
    display.press("q")
    terminal.see("status 0")
    terminal.see("sane")
    assert all_gone(processes)


def test_the_window_is_resized_killed_and_reopened_and_the_run_is_unmoved(
    display, terminal, tmp_path
):
    out = tmp_path / "run.safetensors"
    terminal.start("watch", "catch", "--steps", "30000", "--out", str(out))
    terminal.see("last batch")
    terminal.press("Space")
    wait(lambda: display.window() and shows_the_game(display))
    before = display.grab().crop((0, 0, 600, 400)).tobytes()
    display("windowsize", display.window(), 600, 400)
    wait(
        lambda: (
            display.grab().crop((0, 0, 600, 400)).tobytes() != before and shows_the_game(display)
        )
    )

    terminal.processes(".window")[0].kill()
    terminal.see("Press w to open it again")
    terminal.press("w")
    wait(lambda: display.window() and shows_the_game(display))
    terminal.press("w", "Space", "+", "+", "+")
    wait(lambda: not display.window())
    terminal.see("finished")
    terminal.press("q")
    terminal.see("status 0")
    assert same_weights(pgarcade.load(out).weights, pgarcade.train("catch", steps=30_000).weights)


@pytest.mark.parametrize("ending", ["ctrl-c", "sigterm", "closed terminal", "kill -9"])
@pytest.mark.usefixtures("unforked")
def test_however_it_ends_the_run_is_saved_and_nothing_is_left(terminal, home, ending):
    terminal.start("watch", "catch")
    terminal.see("last batch")
    terminal.see("██")  # with no display, the game is drawn here
    app, *children = processes = terminal.processes()
    assert children
    if ending == "closed terminal":
        terminal("kill-server")
    elif ending == "kill -9":
        app.kill()
    else:
        terminal.press("C-c") if ending == "ctrl-c" else app.terminate()
        terminal.see("status 130")
        terminal.see("sane")
        assert (
            terminal("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}") == "001\n"
        )
    assert all_gone(processes)
    (saved,) = (home / "autosaves").iterdir()
    assert pgarcade.load(saved).steps > 0


def test_a_hung_environment_does_not_stop_a_person_from_quitting(terminal):
    terminal.start(
        "watch", toy("Faulty"), "--env-arg", "fault=hang", "--rollout", "3", "--pace", "max"
    )
    terminal.see("192")
    processes = terminal.processes()
    terminal.press("q")
    terminal.see("The run is kept in")
    assert all_gone(processes)


def test_an_environment_that_cannot_run_is_refused_by_watch_too(terminal):
    terminal.start("watch", "CartPole-v1", "--conv", "16:4:2")
    terminal.see("conv needs a picture")
    terminal.see("status 2")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_train_resumes_exactly(tmp_path, number):
    out, trace = tmp_path / "run.safetensors", tmp_path / "trace.csv"
    command = ["train", "catch", "--steps", "10000000", "--out", out, "--trace", trace]
    with subprocess.Popen([sys.executable, "-m", "pgarcade", *command]) as process:
        wait(lambda: trace.exists() and trace.stat().st_size > 10_000)
        process.send_signal(number)
    assert process.returncode == 130
    steps = pgarcade.load(out).steps + 1
    resumed = pgarcade.train(resume=out, steps=steps)
    assert same_weights(resumed.weights, pgarcade.train("catch", steps=steps).weights)


def test_a_kill_in_mid_save_leaves_the_previous_file_whole(tmp_path):
    out = tmp_path / "run.safetensors"
    before = pgarcade.train("catch", steps=1, out=out)
    code = (
        "import os, sys, pgarcade; from pgarcade.runs.store import files;"
        "files._flush = lambda _: os.kill(os.getpid(), 9);"
        "pgarcade.train(resume=sys.argv[1], steps=4000)"
    )
    assert subprocess.run([sys.executable, "-c", code, out]).returncode == -9
    assert same_weights(pgarcade.load(out).weights, before.weights)
