import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import distributed
import loky
import psutil
import pytest

from pgarcade.data.records.intervals import median_interval
from pgarcade.runs.races import executors, headless
from tests.helpers import read_csv

RACE = ("race", "catch", "--recipes", "to-go,ppo", "--seeds", 2, "--steps", 5760, "--json")


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """These runs are so short that a second worker would only load torch again."""
    monkeypatch.setattr(loky, "cpu_count", lambda: 1)


@pytest.fixture
def no_processes(monkeypatch):
    """For tests of what a race prints: its runs take turns in this process, which has torch."""
    monkeypatch.setattr(executors, "local_executor", lambda *_, **__: ThreadPoolExecutor(1))


def outcomes(out):
    return [(r["recipe"], r["seed"], r["steps"], r["mean_return"]) for r in json.loads(out)["runs"]]


@pytest.mark.slow
def test_a_tuned_race_is_the_same_runs_as_train_and_goes_on_where_it_stopped(cli, tmp_path, home):
    runs = outcomes(cli(*RACE, "--tuned", "--out", "race.csv", "--out", "race.svg")[1])
    assert [run[:2] for run in runs] == [("to-go", 0), ("ppo", 0), ("to-go", 1), ("ppo", 1)]
    alone = json.loads(cli("train", "catch", "--recipe", "to-go", "--seed", 1, *RACE[-3:])[1])
    assert runs[2][2:] == (alone["steps"], alone["mean_return"])
    assert {row["variant"] for row in read_csv(tmp_path / "race.csv")} >= {"to-go"}
    assert "to-go" in (tmp_path / "race.svg").read_text()

    next((home / "races").iterdir()).unlink()
    _, out, err = cli(*RACE, "--tuned")
    assert outcomes(out) == runs
    assert "3 runs were kept" in err


def test_it_can_vary_one_setting(cli, no_processes):
    out = cli("race", "catch", "--vary", "gamma=0.5,0.9", "--seeds", 1, "--steps", 1)[1]
    assert [line.split()[:2] for line in out.splitlines()[1:]] == [
        ["gamma", "0.5"],
        ["gamma", "0.9"],
    ]


def test_a_race_runs_and_reports_only_the_differences_that_it_names(cli, no_processes):
    race = ("race", "catch", "--recipes", "to-go,discounted", "--seeds", 1, "--steps", 5000)
    assert json.loads(cli(*race, "--json")[1])["differences"] == {
        "to-go": {"recipe": "to-go", "gamma": 1},
        "discounted": {"recipe": "discounted", "gamma": 0.9},
    }
    heading, *rows = cli(*race, "--out", "race.svg")[1].splitlines()
    assert heading.endswith("average score  differs in")
    assert rows[1].endswith("recipe discounted, gamma 0.9")
    assert "What differs: gamma 1/0.9" in Path("race.svg").read_text()

    # Take away that one difference, and the workers must do the very same thing.
    _, out, err = cli(*race, "--gamma", 1, "--json")
    assert outcomes(out)[0][1:] == outcomes(out)[1][1:]
    assert "to-go and discounted are the same run" in err


def test_a_second_vary_makes_a_grid_and_nothing_is_ignored_in_silence(cli, no_processes):
    grid = ("--vary", "gamma=0.5,0.9,0.50", "--vary", "lr=0,0.1", "--lr", 3, "--pace", 1, "--light")
    _, out, err = cli("race", "catch", *grid, "--seeds", 1, "--steps", 0, "--json")
    assert list(json.loads(out)["differences"].values()) == [
        {"gamma": gamma, "lr": lr} for gamma in (0.5, 0.9) for lr in (0, 0.1)
    ]
    for remark in ("gamma 0.5 is listed more", "lr 3.0 is set aside", "--pace has", "--light has"):
        assert remark in err
    assert "--no-window" not in err


def test_an_option_is_named_only_if_it_is_idle_under_every_variant(cli, no_processes):
    race = ("race", "catch", "--rollout", 8, "--vary", "lam=0,1", "--seeds", 1, "--steps", 0)
    err = cli(*race, "--recipes", "to-go,discounted")[2]
    assert "--rollout has no effect" in err
    assert "--lam has no effect" in err
    assert "no effect" not in cli(*race, "--recipes", "to-go,ppo")[2]


def test_no_output_may_be_an_input_or_another_output(cli):
    Path("a.csv").write_text("steps = 0")
    race = ("race", "catch", "--config", "a.csv", "--seeds", 1, "--force")
    assert cli(*race, "--out", "./a.csv")[0] == 2
    assert Path("a.csv").read_text() == "steps = 0"
    assert cli(*race, "--out", "b.csv", "--out", "./b.csv")[0] == 2


def test_a_settings_files_recipe_gives_way_to_the_recipes_raced(cli, no_processes):
    Path("run.toml").write_text('recipe = "to-go"\ncredit = "to-go"\nbaseline = "mean"')
    flags = ("--config", "run.toml", "--recipes", "to-go,baseline", "--seeds", 1, "--steps", 0)
    found = json.loads(cli("race", "catch", *flags, "--json")[1])["differences"]
    assert found["baseline"] == {"recipe": "baseline", "credit": "episode"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results_though_it_loses_a_worker(cli, monkeypatch):
    local = outcomes(cli(*RACE)[1])
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        victims, keep = [psutil.Process(cluster.workers[0].pid)], headless.kept.keep

        def keep_then_kill(*run):
            keep(*run)
            while victims:
                victims.pop().kill()

        monkeypatch.setattr(headless.kept, "keep", keep_then_kill)
        status, out, err = cli(*RACE, "--fresh", "--scheduler", cluster.scheduler_address)
    assert (status, victims) == (0, []), err
    assert outcomes(out) == local


def test_the_median_interval_ranks_failures_last():
    assert median_interval([3, math.inf, 1, 2, 4]) == (1, math.inf, 0.9375)
