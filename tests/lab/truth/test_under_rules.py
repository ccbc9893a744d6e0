"""Every exact figure follows the rules in force, and agrees with sampled play under them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import pgarcade
from pgarcade.app.modes import commands
from pgarcade.app.modes.train import TrainMode
from pgarcade.data.records.questions import AskMap
from pgarcade.data.settings.job import Job
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.catch import CatchRules
from pgarcade.errors import UsageError
from pgarcade.export.views import Replayed
from pgarcade.inspector import deserved
from pgarcade.lab.truth import catch, exact
from pgarcade.lab.truth.answers import Answerer
from pgarcade.lab.truth.episode import EpisodeTruth
from pgarcade.lab.truth.futures import states_of
from pgarcade.lab.truth.network import fresh_pushes, pushes
from pgarcade.learn.resume import saved_policy, snapshot
from tests.helpers import play_until, trainer

TWISTED = {"mirror": True, "move_reward": -0.05, "first_column": 2, "last_column": 6}
SHORT_MAZE = {"level": "S.P?/.#L./?..?", "step_reward": -0.03, "max_steps": 5}


def twisted_catch():
    return pgarcade.load("catch", env_args=TWISTED)


def maze_run():
    """Its rules change after it has begun."""
    change = {"update": 2, "env_args": SHORT_MAZE}
    return pgarcade.train("maze", updates=4, envs=32, gamma=0.8, changes=[change])


def work_on(episode, **changes):
    asked = deserved.question(episode.reading, 0)
    return EpisodeTruth(asked, replace(episode.info, **changes), lambda n: (episode.policy, n))


def answer(learner, asked):
    now = learner.progress.updates
    answerer = Answerer(learner.info, lambda _: (learner.policy, now), lambda: snapshot(learner))
    (found,) = answerer.answers(asked)
    return found


@pytest.mark.parametrize("make_run", [twisted_catch, maze_run])
def test_the_exact_return_is_the_mean_of_sampled_play(make_run):
    run = make_run()
    returns = run.evaluate(600).returns
    assert abs(np.mean(returns) - run.exact_return()) < 4 * np.std(returns) / 600**0.5


@pytest.mark.parametrize("make_run", [twisted_catch, maze_run])
def test_the_exact_q_is_the_mean_of_the_futures(make_run):
    episode = Replayed.once(make_run()._saved, -1, 1, False)
    true = episode.truth()
    rows = np.array([0, min(13, len(true.q) - 1)])
    *_, sampled = work_on(episode, solvable=False).add_futures(np.unique(rows), 300)
    assert true.exact
    assert (np.abs(sampled.q - true.q)[rows] <= 4 * sampled.q_error[rows] + 3e-3).all()
    assert (
        np.abs(sampled.advantage - true.advantage)[rows] <= 4 * sampled.error[rows] + 3e-3
    ).all()


def test_a_restored_step_is_the_one_on_screen_when_left_and_right_are_swapped():
    episode = Replayed.once(twisted_catch()._saved, -1, 1, False)
    piece = episode.reading.episode.pieces[-1]
    states = states_of("catch", deserved.question(episode.reading, 0).stretches[-1])
    pictures = GAMES["catch"](len(states["streams"])).restore(states)
    assert (pictures == piece.segment.seen[piece.rows]).all()


@pytest.mark.parametrize("game", ["pong", "snake", "breakout", "dodge", "slalom"])
def test_doubling_every_reward_doubles_the_futures(game):
    defaults = GAMES[game].default_rules.values()
    doubled = {name: 2 * value for name, value in defaults.items() if name.endswith("_reward")}
    found = []
    for rules in ({}, doubled):
        episode = Replayed.once(pgarcade.load(game, env_args=rules)._saved, 2, 1, False)
        *_, truth = work_on(episode).add_futures(np.array([3]), 8)
        found.append(truth.q[3])
    assert found[0].any()
    assert found[1] == pytest.approx(2 * found[0])


def test_the_update_view_scores_under_the_rules_of_its_batch():
    learner = trainer("catch", env_args={"miss_reward": 0.0})
    before = saved_policy(snapshot(learner))
    update = learner.update()
    learner.change({"env_args": {"miss_reward": -9.0}})
    assert pushes(learner, update, before).exact[0] == pytest.approx(1.5, abs=0.01)


def test_a_replays_update_view_scores_an_early_milestone_under_the_last_rules():
    run = twisted_catch()
    found = fresh_pushes(run._saved, 3, 0, saved_policy(run._saved, 3))
    assert found.exact[0] == pytest.approx(run.exact_return(milestone=3))


def test_a_level_with_no_start_has_a_map_and_no_exact_return():
    learner = trainer("maze", envs=16)
    before = saved_policy(snapshot(learner))
    learner.change({"env_args": {"level": "..G"}})
    assert pushes(learner, learner.update(), before).exact is None
    found = answer(learner, AskMap(1, learner.settings))
    assert found.score is None
    assert found.value[0, 1] > 0


def test_the_labs_estimators_point_along_the_gradient_of_the_changed_game(cli):
    flags = [f"--env-arg={name}={value}" for name, value in TWISTED.items()]
    out = cli("lab", "catch", *flags, "--milestone", 2, "--batch", 256, "--episodes", 256, "--json")
    found = json.loads(out[1])
    assert found["value"] == pytest.approx(twisted_catch().exact_return(milestone=2))
    assert found["optimum"] == pytest.approx(catch.CatchSolution(None, CatchRules(**TWISTED)).value)
    assert 7 < found["optimum"] < 8
    assert found["estimators"]["exact"]["cosine"] > 0.97


def test_the_lab_of_a_live_run_has_the_rules_that_were_just_put_in_force(hub):
    mode = TrainMode(hub, Job({"env": "catch"}, open_ended=True), 0.125)
    play_until(hub, mode, lambda: mode.settled)
    mode.apply({"env_args": {"catch_reward": 2}})
    assert commands.run(mode, "lab")
    play_until(hub, mode.front, lambda: mode.front.settled, 0)
    assert mode.front.scores.optimum == pytest.approx(16)
    mode.close()


def test_a_networks_estimators_are_not_scored_on_the_maze():
    with pytest.raises(UsageError, match="lab maze"):
        maze_run().score_estimators()


def test_the_map_of_catch_is_solved_under_the_settings_that_are_asked_for():
    learner = trainer("catch")
    settings = replace(learner.settings, env_args=TWISTED, gamma=1.0)
    found = answer(learner, AskMap(0, settings))
    assert found.probs.shape == (15, 14, 16, 3)
    from_the_start = found.value[0, 7, 2:7].mean()
    assert from_the_start == pytest.approx(exact.exact_return(learner.policy, settings))


@pytest.mark.parametrize(("wanted", "shown"), [(None, (0, 3)), ((2, 0), (2, 0)), ((0, 1), (0, 3))])
def test_the_map_shows_the_first_hiding_place_unless_another_is_asked_for(wanted, shown):
    learner = trainer("maze", env_args=SHORT_MAZE, envs=16)
    found = answer(learner, AskMap(0, learner.settings, wanted))
    assert found.treasure == shown
    assert found.critic is not None
