"""Saved, resumed and repeated runs whose rules change."""

import json
import subprocess
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import pgarcade
from pgarcade.data.records.progress import WINDOW
from pgarcade.data.settings.job import LEAST_STEP_CAP, Job
from pgarcade.data.settings.overrides import overridden
from pgarcade.data.settings.spec import Stops
from pgarcade.envs.games.shipped_levels import LEVELS
from pgarcade.errors import UsageError
from pgarcade.runs.stopping import FinishLine
from pgarcade.runs.store import checkpoint
from tests.helpers import same_weights, trainer

SMALL = "S..\n.#.\n..G\n"
OTHER = "S.G\n...\n"
UPDATES = 5
QUICK = {"envs": 8, "recipe": "ppo", "rollout": 16}
PLANS = {
    "catch": {
        0: {"env_args": {"move_reward": -0.1}},
        1: {"env_args": {"mirror": True}},
        2: {"frozen": True},
        3: {"frozen": False, "env_args": {"last_column": 7}},
        UPDATES: {"env_args": {"mirror": False}},
    },
    "maze": {
        0: {"env_args": {"level": SMALL}},
        1: {"env_args": {"scatter": 0.5}},
        2: {"frozen": True, "env_args": {"level": "S.?\n..?\n"}},
        3: {"frozen": False},
        4: {"env_args": {"level": OTHER}},
        UPDATES: {"frozen": True, "env_args": {"step_reward": -0.1}},
    },
}


def planned(env):
    return [{"update": update, **change} for update, change in PLANS[env].items()]


def assert_same(run, again):
    assert same_weights(run.weights, again.weights)
    assert np.array_equal(run.curve, again.curve)
    assert run.settings["env_args"] == again.settings["env_args"]
    assert run.settings["frozen"] == again.settings["frozen"]


@pytest.fixture(params=PLANS)
def whole(request):
    return pgarcade.train(request.param, updates=UPDATES, changes=planned(request.param), **QUICK)


def test_its_settings_repeat_a_run(whole):
    assert_same(whole, pgarcade.train(**whole.settings, updates=UPDATES))


def test_its_exported_file_repeats_a_run(whole, cli, tmp_path):
    whole.export(tmp_path / "run.toml")
    assert cli("train", "--config", "run.toml", "--out", "again.safetensors")[0] == 0
    assert_same(whole, pgarcade.load("again.safetensors"))


def test_a_run_that_is_resumed_at_every_update_is_the_same(whole, tmp_path):
    env = whole.settings["env"]
    path = tmp_path / "run.safetensors"
    pgarcade.train(env, updates=0, changes=planned(env), out=path, **QUICK)
    for updates in range(1, UPDATES + 1):
        run = pgarcade.train(resume=path, updates=updates)
    assert_same(whole, run)


def test_changes_made_at_each_resume_are_the_same_as_planned_ones(whole, tmp_path):
    env = whole.settings["env"]
    path = tmp_path / "run.safetensors"
    pgarcade.train(env, updates=0, out=path, **QUICK)
    for now in range(UPDATES):
        pgarcade.train(resume=path, updates=now + 1, **PLANS[env].get(now, {}))
    with pytest.warns(UserWarning, match="Nothing was trained"):
        run = pgarcade.train(resume=path, updates=UPDATES, **PLANS[env][UPDATES])
    assert_same(whole, run)
    assert_same(whole, pgarcade.train(**run.settings, updates=UPDATES))


def test_resuming_with_the_runs_own_settings_changes_nothing(whole, tmp_path):
    whole.save(tmp_path / "run.safetensors")
    run = pgarcade.train(resume=tmp_path / "run.safetensors", updates=UPDATES + 1, **whole.settings)
    assert run.settings["changes"] == whole.settings["changes"]


def test_an_exported_level_is_written_row_by_row(tmp_path):
    changes = [{"update": 1, "env_args": {"level": OTHER}}]
    run = pgarcade.train("maze", updates=0, env_args={"level": SMALL}, changes=changes)
    run.export(tmp_path / "run.toml")
    text = (tmp_path / "run.toml").read_text(encoding="utf-8")
    assert f"\n{SMALL}" in text
    assert f"\n{OTHER}" in text


def test_a_flag_holds_one_rule_and_leaves_the_files_other_changes():
    changes = (
        {"update": 1, "env_args": {"mirror": True, "move_reward": -1}},
        {"update": 2, "env_args": {"mirror": False}},
    )
    file = {"env_args": {"catch_reward": 2}, "changes": changes}
    options, notes = overridden(file, {"env_args": {"mirror": True}})
    assert options["env_args"] == {"catch_reward": 2, "mirror": True}
    assert options["changes"] == ({"update": 1, "env_args": {"move_reward": -1}},)
    assert "changes of mirror are left out" in notes[0]
    assert overridden(file, {"env_args": {"catch_reward": 2}}) == (file, [])


def test_a_frozen_policy_is_scored_under_the_given_rules_which_keep_the_others(cli):
    status, out, _ = cli("eval", "catch", "--env-arg", "mirror=true", "--json")
    assert status == 0
    assert json.loads(out)["mean_return"] < 0

    pgarcade.load("catch", env_args={"catch_reward": 3}).save("paid.safetensors")
    run = pgarcade.load("paid.safetensors", env_args={"miss_reward": 3})
    assert set(run.evaluate(20).returns) == {24.0}


def test_a_checkpoints_goal_is_that_of_its_last_rules(tmp_path):
    path = tmp_path / "run.safetensors"
    pgarcade.load("catch", env_args={"catch_reward": 10}).save(path)
    assert checkpoint.read(path).info.goal > 60


def test_evaluations_in_training_follow_the_rules():
    changes = [{"update": 1, "env_args": {"catch_reward": 2, "miss_reward": 2}}]
    run = pgarcade.train("catch", updates=2, eval_every=1, changes=changes, **QUICK)
    before, after = run.eval_curve[:, 1]
    assert before < 8
    assert after == 16


def test_a_level_with_no_start_goes_unevaluated_and_trains_on():
    changes = [{"update": 1, "env_args": {"level": "..G\n"}}]
    run = pgarcade.train("maze", updates=2, eval_every=1, changes=changes, **QUICK)
    assert len(run.eval_curve) == 1


def test_a_run_at_its_goal_trains_on_to_the_goal_of_new_rules(cli):
    arguments = ("--env-arg", "catch_reward=10", "--until", "goal", "--steps", 10**7, "--json")
    status, out, _ = cli("train", "--resume", "catch", *arguments)
    result = json.loads(out)
    assert status == 0
    assert result["reached"]
    assert result["mean_return"] >= result["target"] > 60


def test_a_maze_does_not_stop_on_scores_that_its_policy_no_longer_earns():
    job = Job({"env": "maze"}, Stops(until="goal"))
    untrained = trainer("maze")
    untrained.progress.add_returns([1.0] * WINDOW)
    untrained.progress.waiting_since = None
    finish_line = FinishLine(job, untrained)
    assert finish_line.has_reached_target(untrained)
    assert not finish_line.is_reached(untrained)


def test_with_no_stop_a_run_goes_on_to_the_goal_of_its_planned_rules():
    changes = [{"update": 15, "env_args": {"treasure_reward": 2}}]
    run = pgarcade.train("maze", env_args={"level": SMALL, "max_steps": 8}, changes=changes)
    assert run.exact_return() > 1.8
    assert run.steps < LEAST_STEP_CAP


def test_a_game_with_no_known_goal_under_its_rules_says_so(cli):
    rules = ("--env-arg", "catch_reward=-1")
    status, _, error = cli("train", "catch", *rules, "--until", "goal")
    assert status == 2
    assert "no known goal under these rules" in error


@pytest.mark.parametrize("in_a_change", [False, True])
def test_a_checkpoint_that_names_a_levels_file_is_refused(tmp_path, in_a_change):
    level = tmp_path / "level.txt"
    level.write_text(SMALL)
    path = tmp_path / "run.safetensors"
    pgarcade.train("maze", updates=0, env_args={"level": level}, out=path)
    assert b"level.txt" not in path.read_bytes()

    saved = checkpoint.read(path)
    named = {"env_args": {"level": str(level)}}
    settings = {"changes": ({"update": 9, **named},)} if in_a_change else named
    checkpoint.write(path, replace(saved, spec=replace(saved.spec, **settings)))
    with pytest.raises(UsageError, match="not a level's text"):
        pgarcade.load(path)


def test_every_stored_rule_is_checked(tmp_path):
    saved = checkpoint.read(pgarcade.paths.SHIPPED / "catch.safetensors")
    changes = ({"update": 10**6, "env_args": {"last_column": 99}},)
    path = tmp_path / "run.safetensors"
    checkpoint.write(path, replace(saved, spec=replace(saved.spec, changes=changes)))
    with pytest.raises(UsageError, match="last_column"):
        pgarcade.load(path)


@pytest.mark.parametrize(
    "command",
    [
        "train maze --env-arg level=S.X/..G",
        "train --resume catch --env-arg mirrors=true",
        "eval catch --env-arg mirror=perhaps",
        "race maze --vary scatter=0,2",
        "play catch --env-arg first_column=16",
    ],
)
def test_a_bad_rule_is_refused_before_torch_loads(command):
    program = "import sys; sys.modules['torch'] = None; from pgarcade.cli import main; main()"
    arguments = [sys.executable, "-c", program, *command.split()]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert done.returncode == 2, done.stderr
    assert "terminal" not in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "train maze --env-arg level=level.csv --trace level.csv",
        "export run.safetensors level.csv --env-arg level=level.csv",
        "race maze --vary level=rooms,level.csv --out level.csv",
    ],
)
def test_no_output_replaces_a_levels_file(cli, tmp_path, command):
    (tmp_path / "level.csv").write_text(SMALL)
    pgarcade.train("maze", updates=0, out="run.safetensors")
    status, _, error = cli(*command.split(), "--force")
    assert status == 2
    assert "also reads" in error
    assert (tmp_path / "level.csv").read_text() == SMALL


def test_envs_lists_rules_and_levels(cli):
    games = {game["name"]: game for game in json.loads(cli("envs", "--json")[1])["envs"]}
    assert all(game["rules"] for game in games.values())
    mirror = {"name": "mirror", "default": False, "help": "Left and right swap."}
    assert mirror in games["catch"]["rules"]
    assert [level["name"] for level in games["maze"]["levels"]] == list(LEVELS)
    assert "level=rooms" in cli("envs")[1]


def test_train_and_eval_say_how_the_maze_went(cli):
    arguments = ("--env-arg", "level=cheat", "--updates", 1, "--out", "run.safetensors")
    _, out, error = cli("train", "maze", *arguments)
    assert LEVELS["cheat"].look_for in error
    assert "chance of reaching the treasure" in out

    # With one step allowed, only `right` of an untrained policy's four moves gets there.
    pgarcade.train("maze", updates=0, out="new.safetensors")
    rules = ("--env-arg", "level=SG", "--env-arg", "max_steps=1")
    _, out, _ = cli("eval", "new.safetensors", *rules, "--json")
    assert json.loads(out)["reaches_treasure"] == pytest.approx(0.25)


def test_train_and_eval_say_why_the_treasure_is_not_reached(cli):
    arguments = ("--env-arg", "level=S#G", "--updates", 1, "--out", "run.safetensors")
    assert "route" in cli("train", "maze", *arguments)[1]
    assert "route" in json.loads(cli("eval", "run.safetensors", "--json")[1])["remark"]


def test_a_policy_map_has_the_levels_own_shape():
    run = pgarcade.train("maze", updates=0, gamma=0.5, env_args={"level": "SG"})
    solved = run.policy_map()
    assert solved["probs"].shape == (1, 2, 4)
    assert solved["critic"].shape == (1, 2)
    visits = 1 / (1 - 0.5 * 0.75)  # three moves of four stay put
    assert solved["visits"] == pytest.approx(np.array([[visits, 0]]))
    assert solved["value"] == pytest.approx(np.array([[0.25 * visits, 0]]))


def test_a_policy_map_needs_the_maze_and_its_treasures_place():
    run = pgarcade.train("maze", updates=0, recipe="to-go", env_args={"level": "?S?"})
    assert "critic" not in run.policy_map(treasure=(0, 2))
    for bad in (None, (0, 1), 2, "a", (0, 9)):
        with pytest.raises(UsageError, match="treasure"):
            run.policy_map(treasure=bad)
    with pytest.raises(UsageError, match="for the maze"):
        pgarcade.load("catch").policy_map()


def test_predict_plays_a_gymnasium_maze_as_it_evaluates():
    run = pgarcade.train("maze", updates=3, env_args={"level": SMALL, "step_reward": -0.01})
    env = gymnasium.make("pgarcade/Maze-v0", level=SMALL, step_reward=-0.01)
    observation, _ = env.reset(seed=0)
    total = 0.0
    is_over = False
    while not is_over:
        action, _ = run.predict(observation, deterministic=True)
        observation, reward, terminated, truncated, _ = env.step(action)
        total += reward
        is_over = terminated or truncated
    assert total == pytest.approx(run.evaluate(1, greedy=True).mean_return)


def test_make_vec_takes_rules():
    envs = gymnasium.make_vec("pgarcade/Maze-v0", num_envs=2, level="SG", treasure_reward=5)
    envs.reset(seed=0)
    _, rewards, *_ = envs.step(np.array([3, 0]))
    assert rewards.tolist() == [5, 0]
