"""What the first release computed and printed still holds, through the API and the command line.

fixtures/released.json was recorded by running this file as a script with that release installed.
Plain gradient steps keep another machine's rounding small, where Adam would magnify it.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgarcade

FIXTURE = Path(__file__).parent / "fixtures" / "released.json"
# Every tuned setting is given, so that a change of defaults changes nothing here.
SETTINGS = {
    **{"seed": 1, "envs": 4, "rollout": 16, "conv": "16:4:4", "pool": 3, "hidden": 64},
    **{"optimizer": "sgd", "lr": 0.02, "max_grad_norm": 2, "lam": 0.8, "critic_weight": 0.5},
    **{"entropy": 0.03, "entropy_fade": 1000, "device": "cpu"},
}
REUSE = {"gamma": 0.9, "reuse": 2, "minibatches": 4, "steps": 128}
RECIPES = {
    "reinforce": {"steps": 960},
    "baseline": {"steps": 960},
    "to-go": {"steps": 960},
    "discounted": {"gamma": 0.9, "steps": 960},
    "advantage": {"gamma": 0.9, "steps": 128},
    "off-policy": REUSE,
    "ppo": {**REUSE, "clip": 0.02},
    "average-reward": {"steps": 128},
}
SHIPPED = ("catch", "pong", "snake", "breakout", "dodge")
COMMANDS = {
    "train": "catch --envs 2 --steps 1",
    "eval": "catch --episodes 20",
    "race": "catch --recipes to-go --seeds 1 --envs 2 --steps 1",
    "lab": "corridor --episodes 20",
    "envs": "",
    "doctor": "",
    "talk": "talk.toml",
}
TALK = '[[scene]]\ntitle = "Catch"\ncaption = "It plays."\nshow = "replay"\ncheckpoint = "catch"\n'


def two_updates(recipe, folder):
    trace = folder / f"{recipe}.csv"
    run = pgarcade.train("catch", recipe=recipe, trace=trace, **SETTINGS, **RECIPES[recipe])
    with trace.open(newline="", encoding="utf-8") as file:
        first_copy = [row for row in csv.DictReader(file) if int(row["episode"]) % 4 == 0]
    # In each update, the steps around the first reward.
    rows = [row for n in "01" for row in [r for r in first_copy if r["update"] == n][12:16]]
    return {
        "table": {name: [cell(row[name]) for row in rows] for name in rows[0]},
        "shapes": {name: list(array.shape) for name, array in run.weights.items()},
        "weights": {name: summary(array.ravel()) for name, array in run.weights.items()},
    }


def cell(text):
    try:
        return round(float(text), 6)
    except ValueError:
        return text


def summary(numbers):
    """Their length, and a sum that depends on their order."""
    figures = np.linalg.norm(numbers.astype(float)), numbers @ np.cos(np.arange(len(numbers)))
    return [round(float(each), 7) for each in figures]


def first_steps(name):
    table = pgarcade.load(name).step_table(seed=0)
    return {key: [cell(x) for x in table[key][:12]] for key in ("action", "prob", "entropy")}


def fields(value, prefix=""):
    """Every key at every depth, as `runs.seed`."""
    if isinstance(value, list):
        return {name for each in value for name in fields(each, prefix)}
    if not isinstance(value, dict):
        return set()
    return {n for k, v in value.items() for n in (prefix + k, *fields(v, f"{prefix}{k}."))}


@pytest.fixture(scope="module")
def released():
    return json.loads(FIXTURE.read_text(encoding="utf-8"))


def assert_columns_hold(now, then):
    for name, column in then.items():
        assert now[name] == pytest.approx(column, abs=1e-4), name


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_seeded_run_gives_the_same_steps_and_weights(released, recipe, tmp_path):
    now, then = two_updates(recipe, tmp_path), released["recipes"][recipe]
    assert_columns_hold(now["table"], then["table"])
    assert now["shapes"] == then["shapes"]
    for name, figures in then["weights"].items():
        assert_allclose(now["weights"][name], figures, rtol=1e-4, atol=2e-5, err_msg=name)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_policy_gives_the_same_probabilities(released, name):
    assert_columns_hold(first_steps(name), released["shipped"][name])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_json_keeps_its_fields(released, cli, command):
    Path("talk.toml").write_text(TALK, encoding="utf-8")
    _, out, err = cli(command, *COMMANDS[command].split(), "--json")
    assert out, err
    assert set(released["fields"][command]) - fields(json.loads(out)) == set()


def record(folder):
    def printed(command):
        line = [sys.executable, "-m", "pgarcade", command, *COMMANDS[command].split(), "--json"]
        return json.loads(subprocess.run(line, cwd=folder, stdout=subprocess.PIPE).stdout)

    (folder / "talk.toml").write_text(TALK, encoding="utf-8")
    return {
        "recipes": {recipe: two_updates(recipe, folder) for recipe in RECIPES},
        "shipped": {name: first_steps(name) for name in SHIPPED},
        "fields": {command: sorted(fields(printed(command))) for command in COMMANDS},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(record(Path(scratch))))
