"""Rules change between two batches, and nothing of the old game is mixed into the new."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from pgarcade.data.settings.recipes import RECIPES
from pgarcade.envs.live_rules import rules_of
from pgarcade.errors import UsageError
from pgarcade.lab.truth.maze import solutions
from pgarcade.learn.networks import ConvPolicy
from tests.helpers import same_weights, trainer

PAID_TO_MISS = {"catch_reward": -2, "miss_reward": 2}


def test_no_episode_is_paid_under_two_sets_of_rules():
    run = trainer(recipe="ppo", envs=8, rollout=100)
    run.update(), run.update()
    assert run.progress.recent and run.log.ledger.step.all()
    run.change({"env_args": PAID_TO_MISS})
    batch, stats, _ = run.update()
    assert not batch.steps.step[0].any()
    assert set(batch.steps.reward.ravel()) == {-2, 0, 2}
    assert stats.mean_return is None, "the old game's scores still count"
    assert run.info.random_return == pytest.approx(10)


def test_a_maze_has_no_score_until_its_slow_walkers_have_finished_too():
    rules = {"level": "S.G", "scatter": 0, "max_steps": 12}
    run = trainer("maze", recipe="ppo", envs=256, rollout=4, lr=0, env_args=rules)
    for new_rules in ({}, {"level": "S..G"}):
        run.change({"env_args": new_rules})
        first, second, third = (run.update().stats for _ in range(3))
        assert first.episodes < second.episodes, "the quick walkers, who all won, have finished"
        assert (first.mean_return, second.mean_return) == (None, None)
        assert np.isnan([first.batch_return, second.batch_return]).all()
        assert second.steps_to_goal is None
        assert third.mean_return < 1


def test_a_change_keeps_the_rules_that_it_does_not_name_and_one_of_nothing_is_not_recorded():
    run = trainer(env_args={"mirror": True})
    run.change({"env_args": {"move_reward": "-0.5", "mirror": True}})
    run.change({"env_args": {"catch_reward": 1}})
    assert [change["env_args"] for change in run.spec.changes] == [{"move_reward": -0.5}]
    assert run.spec.latest.env_args == {"mirror": True, "move_reward": -0.5}


def test_only_a_built_in_games_rules_can_change():
    with pytest.raises(UsageError, match="cannot change"):
        trainer("CartPole-v1", envs=2).change({"env_args": {"sutton_barto_reward": True}})


def test_frozen_it_plays_on_and_no_number_claims_a_gradient():
    run = trainer(recipe="ppo", envs=8)
    run.update()
    before = run.policy.arrays()
    run.change({"frozen": True})
    batch, stats, _ = run.update()
    assert same_weights(run.policy.arrays(), before) and stats.steps == 240
    assert np.isnan(batch.steps.applied_weight).all() and stats.reuse is None
    run.change({"frozen": False})
    run.update()
    assert not same_weights(run.policy.arrays(), before)


def test_a_fall_that_a_person_caused_is_no_collapse():
    def collapses(change):
        run = trainer(frozen=True, envs=4)
        run.update()
        with torch.no_grad():
            run.policy.actor.bias[0] = 50
        run.change(change)
        run.update()
        return run.log.health.collapsed

    assert collapses({}) and not collapses({"env_args": {"mirror": True}})


def test_the_score_counts_only_the_episodes_that_began_on_a_start():
    run = trainer("maze", env_args={"level": "S#.G", "max_steps": 4})
    batch = run.update().batch
    assert batch.steps.reward.sum() > 100
    assert run.progress.episodes > 100 and run.progress.mean_return == 0


def test_running_the_network_once_for_each_picture_changes_no_gradient():
    run = trainer("maze", envs=16, env_args={"level": "anywhere"})
    rollout = run.update().rollout
    plain = ConvPolicy(run.spec, run.info)
    plain.load_arrays(run.policy.arrays())
    weights = torch.randn(256, generator=torch.Generator().manual_seed(0))
    assert len(run.policy.inputs(rollout.observations).seen) < 200

    def gradient(policy):
        log_probs, values = policy(policy.inputs(rollout.observations))
        loss = weights @ (log_probs[:, 0] + values)
        return torch.autograd.grad(loss, [policy.convs[0].weight, policy.actor.weight])

    for found, wanted in zip(gradient(run.policy), gradient(plain), strict=True):
        assert wanted.any()
        assert_allclose(found, wanted, atol=1e-4)


def reaches(run):
    rules = rules_of(run.spec.at(run.progress.updates))
    return solutions(run.policy, rules)[0].reaches_treasure()


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns_a_small_maze(recipe):
    run = trainer("maze", recipe=recipe, env_args={"level": "S../##./G..", "max_steps": 16})
    assert reaches(run) < 0.1
    while reaches(run) < 0.8:
        assert run.update().stats.updates < 60
