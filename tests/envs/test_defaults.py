"""Defaults follow from what the survey sees, and a stored run keeps its own."""

import pytest

import pgarcade
from pgarcade.learn.plan import plan
from pgarcade.learn.resume import resumed
from pgarcade.runs.store import checkpoint


def horizon(env, **options):
    return 1 / (1 - plan({"env": env, **options})[0].gamma)


@pytest.mark.parametrize("env", ["CartPole-v1", "Pendulum-v1"])
def test_a_long_time_limit_lengthens_the_horizon(env):
    assert horizon(env, env_args={"max_episode_steps": 1000}) > 3 * horizon(env)


def test_a_long_task_cut_short_gets_the_defaults_of_a_short_one():
    cut = horizon("LunarLander-v3", env_args={"max_episode_steps": 200})
    assert cut == horizon("CartPole-v1") < horizon("LunarLander-v3")


def test_a_stored_run_keeps_its_short_horizon(tmp_path):
    pgarcade.train("LunarLander-v3", gamma=0.9, envs=2, rollout=8, updates=1).save(tmp_path / "run")
    assert resumed(checkpoint.read(next(tmp_path.iterdir()))).spec.gamma == 0.9
