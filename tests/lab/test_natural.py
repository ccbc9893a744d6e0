import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pgarcade.app.modes.commands import run
from pgarcade.app.modes.lab import LabMode
from pgarcade.lab.learners import Climbers
from pgarcade.lab.problems import load
from pgarcade.lab.study import Study


def test_the_corridor_at_any_policy(cli):
    def lab(*options):
        return json.loads(cli("lab", "corridor", "--episodes", 2, "--json", *options)[1])

    assert_allclose(lab()["natural_gradient"], [[-1 / 3, 1 / 3]])
    assert lab("--probs", "0.05, 0.95")["value"] == pytest.approx((2 * 0.95 - 4) / (0.95 * 0.05))
    for probs in ("0.5", "0,1", "0.3,0.3", "a,b", "nan,1"):
        assert cli("lab", "corridor", "--probs", probs)[0] == 2


@pytest.mark.parametrize("name", ["bandit", "corridor", "gridworld", "queue", "FrozenLake-v1"])
def test_the_compatible_critic_keeps_the_gradient_and_is_the_natural_one(name):
    mdp = load(name)
    odds = np.arange(1, len(mdp.actions) + 1)
    study = Study(mdp, probs=(odds / odds.sum()).tolist())
    assert study.critic_error < 1e-10 < np.abs(study.gradient).max()
    assert_allclose(study.critic_weights, study.natural_gradient, atol=1e-8)


def test_on_the_bandit_the_natural_gradient_does_not_fade_with_certainty():
    for p in (0.02, 0.5):
        study = Study(load("bandit"), probs=(1 - p, p))
        assert_allclose(study.gradient, np.array([[-1, 1]]) * 0.6 * p * (1 - p))
        assert_allclose(study.natural_gradient, [[-0.3, 0.3]])
    climbers = Climbers(study.solver, start=np.log([[0.98, 0.02]]))
    for _ in range(150):
        climbers.update()
    assert climbers.chances[-1][0] < 0.2 and climbers.chances[-1][1] > 0.7


def test_keys_move_the_policy_along_the_hill():
    mode = LabMode(Study(load("bandit")), 100)
    run(mode, "more-likely")
    hill = mode.view().figure
    assert hill.here == pytest.approx((0.5, 0.2 + 0.6 / (1 + np.exp(-0.5))))
    slopes = np.gradient(hill.curve[:, 1], hill.curve[:, 0])
    assert hill.slope == pytest.approx(np.interp(0.5, hill.curve[:, 0], slopes), rel=1e-2)
    mode.close()
