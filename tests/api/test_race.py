import contextlib
import json
import os
import threading
from collections import deque
from functools import partial

import pytest

import pgarcade
from pgarcade import PgarcadeError
from pgarcade.api import racing
from pgarcade.data.settings.job import Job
from pgarcade.runs.races.helpers import Helpers
from pgarcade.user_code import Given
from tests.helpers import same_weights, wait
from tests.toy_envs import Fork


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

    race = pgarcade.race(Fork, vary={"advantage": [paid, robbed]}, seeds=1, steps=4000)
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


def test_advice_in_a_race_names_the_run_that_it_is_about():
    with pytest.warns(match=", seed 0: Every episode") as said:
        pgarcade.race("tests.toy_envs:Toy", ["to-go", "reinforce"], seeds=1, steps=21_000, envs=256)
    assert [str(each.message).split(",")[0] for each in said] == ["to-go", "reinforce"]


def test_a_race_shares_its_runs_among_processes_and_changes_no_result(tmp_path, monkeypatch):
    caller = os.getpid()

    def noted(episode):
        """The caller holds its first run until a helper has shown itself."""
        (tmp_path / f"pid{os.getpid()}").touch()
        wait(lambda: os.getpid() != caller or len(list(tmp_path.glob("pid*"))) > 1)
        return episode.rewards

    monkeypatch.setattr(racing, "usable_cores", lambda: 2)
    race, heard = partial(pgarcade.race, "catch", advantage=noted, seeds=3, steps=4000), []
    shared = race(recipes="to-go")
    alone = race(recipes="to-go", on_update=lambda stats: heard.append(os.getpid()))
    assert all(map(same_weights, *([run.weights for run in r.runs] for r in (shared, alone))))
    assert set(heard) == {caller}
    assert [run.steps for run in race(recipes="to-go", on_update=lambda _: False).runs] == [
        3840
    ] * 3


def test_a_run_that_a_helper_cannot_do_is_taken_back():
    lock = threading.Lock()  # which cannot be pickled
    jobs = [Job({"env": "catch", "advantage": Given(lambda _: lock)}), Job({"env": "Unknown-v0"})]
    for job in jobs:
        with contextlib.closing(Helpers([job], 1)) as helpers:
            taken = []
            helpers.waiting = type("Noting", (deque,), {"extendleft": taken.extend})([0])
            wait(taken.__len__)
            assert (taken, helpers.done) == ([0], {})
