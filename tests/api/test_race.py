import json
import os
import threading
import time
from dataclasses import replace
from functools import partial

import gymnasium
import loky
import pytest

import pgarcade
from pgarcade import PgarcadeError
from tests.helpers import same_weights
from tests.toy_envs import Fork


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    """The runs take turns in this process, which saves starting others."""
    monkeypatch.setattr(loky, "cpu_count", lambda: 1)


@pytest.fixture
def two_cores(one_core, monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)


@pytest.mark.slow
def test_a_grid_gives_the_runs_and_the_table_of_the_command(cli):
    grid = {"recipes": ["reinforce", "to-go"], "vary": {"normalize": [False, True]}}
    race = pgarcade.race("catch", **grid, seeds=2, steps=5000)
    flags = "--recipes reinforce,to-go --vary normalize=false,true --seeds 2 --steps 5000 --json"
    printed = json.loads(cli("race", "catch", *flags.split())[1])
    assert race.table() == printed["summary"]
    assert race.variants == [run["variant"] for run in printed["runs"]]
    assert [run.mean_return for run in race.runs] == [r["mean_return"] for r in printed["runs"]]
    alone = pgarcade.train(**race.runs[-1].settings, steps=5000)
    assert same_weights(alone.weights, race.runs[-1].weights)

    (axes,) = race.plot(x_axis="episodes").axes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == race.variants[:4]
    assert axes.lines[0].get_xdata()[-1] == race.runs[0].episodes


def test_functions_race_under_their_own_names(tmp_path):
    def paid(episode):
        return episode.rewards

    def robbed(episode):
        return -episode.rewards

    race = pgarcade.race(Fork, vary={"advantage": [paid, robbed]}, seeds=1, steps=600)
    assert race.variants == ["advantage paid", "advantage robbed"]
    assert race.runs[0].mean_return != race.runs[1].mean_return
    race.export(tmp_path / "race.csv")
    assert "advantage robbed" in (tmp_path / "race.csv").read_text()


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"lr": 0.1}, "a list of values"),
        ({"lr": []}, "a list of values"),
        ({"baseline": [None, "mean"]}, "no None"),
        ({"advantage": [lambda e: 0, lambda e: 1]}, "its own name"),
    ],
)
def test_a_grid_that_would_lose_a_variant_is_refused(vary, message):
    with pytest.raises(PgarcadeError, match=message):
        pgarcade.race("catch", vary=vary)


@pytest.mark.parametrize("rates", [[0.1, 0.2], [0.1, 0.2, 0.3, 0.4, 0.5]])
def test_the_legend_stays_off_the_curves_and_the_goal(rates):
    race = pgarcade.race(Fork, vary={"lr": rates}, seeds=1, steps=1)
    figure = race.plot()
    figure.draw_without_rendering()
    (axes,) = figure.axes
    legend = axes.get_legend().get_window_extent()
    assert not legend.overlaps(axes.get_window_extent())
    assert figure.bbox.count_contains(legend.corners()) == 4


@pytest.mark.slow
@pytest.mark.parametrize("cores", ["one_core", "two_cores"])
def test_advice_in_a_race_names_the_run_that_it_is_about(cores, request):
    request.getfixturevalue(cores)
    with pytest.warns(match=", seed 0: Every episode") as said:
        pgarcade.race("tests.toy_envs:Toy", ["to-go", "reinforce"], seeds=1, steps=21_000, envs=256)
    assert [str(each.message).split(",")[0] for each in said] == ["to-go", "reinforce"]
    assert {each.filename for each in said} == {__file__}


@pytest.mark.slow
def test_a_race_shares_its_runs_among_processes_and_changes_no_result(tmp_path, two_cores):
    def noted(episode):
        (tmp_path / f"pid{os.getpid()}").touch()
        return episode.rewards

    race = partial(pgarcade.race, "catch", "to-go", advantage=noted, seeds=3, steps=4000)
    shared = race()
    processes = {path.name for path in tmp_path.glob("pid*")}
    assert processes
    assert f"pid{os.getpid()}" not in processes

    heard = []
    alone = race(on_update=lambda stats: heard.append(os.getpid()))
    for one, other in zip(shared.runs, alone.runs, strict=True):
        assert same_weights(one.weights, other.weights)
    assert set(heard) == {os.getpid()}
    stopped = race(on_update=lambda stats: False)
    assert [run.steps for run in stopped.runs] == [3840] * 3


@pytest.mark.slow
def test_a_run_that_no_worker_can_do_is_trained_here(two_cores, monkeypatch):
    lock = threading.Lock()  # which cannot be pickled
    caller = os.getpid()

    def locked(episode):
        with lock:
            return episode.rewards

    def plain(episode):
        return episode.rewards

    def deadly(episode):
        if os.getpid() != caller:
            os._exit(3)
        return episode.rewards

    only_here = gymnasium.envs.registration.EnvSpec("OnlyHere-v0", entry_point=Fork)
    monkeypatch.setitem(gymnasium.registry, only_here.id, only_here)
    race = pgarcade.race(only_here.id, vary={"advantage": [locked, plain]}, seeds=1, updates=1)
    assert [len(run.batch_curve) for run in race.runs] == [1, 1]
    race = pgarcade.race("catch", "to-go", advantage=deadly, envs=2, seeds=2, updates=1)
    assert [len(run.batch_curve) for run in race.runs] == [1, 1]


@pytest.mark.slow
def test_a_run_that_fails_in_a_worker_raises_here_and_the_finished_ones_are_kept(two_cores, home):
    done = home.with_name("done")

    def good(episode):
        return episode.rewards

    def last(episode):
        done.touch()  # the worker that finished `good` has moved on to this
        return episode.rewards

    def bad(episode):
        while not done.exists():
            time.sleep(0.01)
        raise KeyError("mine")

    with pytest.raises(PgarcadeError, match="KeyError") as caught:
        pgarcade.race("catch", vary={"advantage": [bad, good, last]}, envs=2, seeds=1, updates=1)
    assert "advantage good, seed 0 had finished, and is kept in" in str(caught.value)


def test_a_race_that_stopped_before_a_variant_ran_still_has_a_table():
    results = pgarcade.race("catch", vary={"lr": [0.1, 0.2]}, seeds=1, steps=1, on_update=print)
    results._standings = replace(results._standings, runners=results._standings.runners[:1])
    assert len(repr(results).splitlines()) == 2
