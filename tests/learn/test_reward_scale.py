import numpy as np
import pytest

from pgarcade.learn.resume import resumed, snapshot
from tests.helpers import trainer

PAID = "tests.toy_envs:Paid"


@pytest.mark.parametrize(
    ("times", "recipe", "scale"),
    [
        (1, "to-go", 1),
        (12.5, "to-go", 1),
        (0.00125, "to-go", 1),
        (20, "to-go", 100),
        (0.0001, "to-go", 0.001),
        (1, "advantage", 10),
    ],
)
def test_with_no_critic_rewards_of_an_ordinary_size_are_left_alone(times, recipe, scale):
    rewards = [8 * times, -1 * times, -2 * times]
    steps = trainer(PAID, env_args={"rewards": rewards}, recipe=recipe).update().batch.steps
    assert set(steps.reward_scale.flat) == {scale}
    if recipe == "to-go":
        assert steps.credit[:, 0] == pytest.approx(np.array([5, -3, -2]) * times / scale)


@pytest.mark.parametrize(("rewards", "stored"), [([8, -1, -2], 10.0), ([0.05], 0.1)])
def test_a_stored_run_keeps_its_own_scale(rewards, stored):
    learner = trainer(PAID, env_args={"rewards": rewards}, recipe="to-go")
    learner.update()
    learner.progress.reward_scale = stored
    assert set(resumed(snapshot(learner)).update().batch.steps.reward_scale.flat) == {stored}
