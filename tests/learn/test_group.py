import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgarcade
from pgarcade.credit import Estimator, Experience, weigh
from pgarcade.errors import UsageError
from tests.helpers import same_weights, trainer


def one_step_episodes(returns):
    rewards, yes = np.array([returns], float), np.ones((1, len(returns)), bool)
    return Experience(rewards, yes, ~yes, yes, np.zeros((2, len(returns))), 0 * rewards)


@pytest.mark.parametrize(
    ("normalize", "wanted"),
    [(False, [-4.5, 0, 4.5, 0, 0, 0]), (True, [-4.5 / 6**0.5, 0, 4.5 / 6**0.5, 0, 0, 0])],
)
def test_each_is_judged_against_its_own_group_and_equals_teach_nothing(normalize, wanted):
    estimator = Estimator("episode", "group", normalize=normalize, group=3)
    assert_allclose(weigh(one_step_episodes([1, 4, 7, 5, 5, 5]), estimator).weight[0], wanted)


def skies(rollout):
    """Everything but the paddle's row, as [copy, step, …]."""
    return rollout.observations[rollout.rows.T][:, :, :15]


def test_a_group_shares_its_fruit_but_not_its_actions_and_only_while_it_is_one():
    run = trainer(recipe="group", group=4, envs=8)
    first, second = run.update().rollout, run.update().rollout
    assert (skies(first)[:4] == skies(first)[0]).all()
    assert (skies(first)[4] != skies(first)[0]).any()
    assert (skies(second)[0] != skies(first)[0]).any()
    assert (first.actions[:, 0] != first.actions[:, 1]).any()
    run.change({"recipe": "baseline"})
    assert len(np.unique(skies(run.update().rollout), axis=0)) == 8


@pytest.mark.parametrize("env", ["CartPole-v1", "ALE/Pong-v5"])
def test_an_outside_group_shares_a_reset_seed(env):
    game = trainer(env, recipe="group", group=2, envs=4).collectors[0].env
    seen = game.reset(5, group=2)
    for _ in range(25):
        seen = game.step(np.zeros(4, int)).observations
    assert (seen[0] == seen[1]).all() and (seen[2] == seen[3]).all()
    assert (seen[0] != seen[2]).any()


def test_the_copies_must_fill_the_groups():
    assert trainer(recipe="group", group=5).spec.envs == 15
    with pytest.raises(UsageError, match="multiple of group"):
        trainer(recipe="group", envs=12)


def test_grpo_resumes_exactly_and_replays(tmp_path):
    grpo = {"recipe": "group", "group": 3, "envs": 6, "normalize": True, "reuse": 2, "clip": 0.2}
    pgarcade.train("catch", steps=1, out=tmp_path / "run.safetensors", **grpo)
    resumed = pgarcade.train(resume=tmp_path / "run.safetensors", steps=2000)
    assert same_weights(resumed.weights, pgarcade.train("catch", steps=2000, **grpo).weights)
    assert len(set(resumed.step_table()["weight"])) == 1
