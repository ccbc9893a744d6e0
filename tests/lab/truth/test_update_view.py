import numpy as np
import pytest

from pgarcade.lab.truth.network import pushes
from tests.helpers import trainer


@pytest.mark.parametrize(
    "options",
    [
        {"env": "MountainCar-v0", "recipe": "group", "envs": 8},  # every weight is 0
        {"env": "catch", "lr": 0},
        {"env": "slalom", "lr": 0},
    ],
)
def test_a_step_that_did_not_move_did_not_move_the_other_way(options):
    learner = trainer(**options)
    assert pushes(learner, learner.update(), None).lost == 0


def test_the_share_that_moved_the_other_way_is_of_the_whole_batch():
    learner = trainer(baseline="group", envs=16, group=2, recipe="group")
    last = learner.update()
    steps = last.batch.steps
    after = learner.policy.judge(last.rollout.observations)[0].reshape(steps.record.shape)
    change = np.take_along_axis(after, steps.action[..., None], -1)[..., 0] - steps.log_prob
    assert 0 < (steps.weight == 0).mean() < 1
    wanted = (steps.weight * change < 0).mean()
    assert pushes(learner, last, None).lost == pytest.approx(wanted, abs=0.005)
