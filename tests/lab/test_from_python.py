import numpy as np
import pytest

import pgarcade
from pgarcade import PgarcadeError
from pgarcade.lab.learners import Learners

START = [0.95, 0.05]


def value(p):
    return (2 * p - 4) / (p * (1 - p))


def test_one_episodes_step_is_the_true_gradient_on_average():
    size = 1e-7
    runs = [
        pgarcade.lab.reinforce(step_size=size, episodes=1, runs=1000, probs=[0.2, 0.8], seed=seed)
        for seed in range(30)
    ]
    assert np.mean([each.returns for each in runs]) == pytest.approx(value(0.8), rel=0.02)
    moved = np.mean([each.probs[:, 0, 1] - 0.8 for each in runs])
    slope = (value(0.8001) - value(0.7999)) / 0.0002
    assert moved == pytest.approx(size * 2 * (0.8 * 0.2) ** 2 * slope, rel=0.15)


def test_a_baseline_makes_a_large_step_safe():
    large = {"probs": START, "step_size": 2**-9, "runs": 20}
    assert pgarcade.lab.reinforce(**large, episodes=5).cut_off > 0
    safe = pgarcade.lab.reinforce(**large, episodes=100, baseline_step_size=2**-6)
    assert safe.returns[:, -20:].mean() > -20


@pytest.mark.slow
def test_on_the_corridor_the_gradient_finds_the_mix_and_q_learning_cannot(monkeypatch):
    made = []

    def kept(*arguments):
        made.append(Learners(*arguments))
        return made[-1]

    monkeypatch.setattr("pgarcade.lab.learners.Learners", kept)
    curves = pgarcade.lab.learning_curves("corridor")
    assert curves["policy gradient"][0] == pytest.approx(value(0.05))
    assert curves["policy gradient"][-1] > -12 > curves["ε-greedy Q-learning"][-1]
    assert curves["ε-greedy Q-learning"].max() == pytest.approx(-44.2105, abs=1e-3)
    (learners,) = made
    assert learners.finished
    assert learners.chances[0][0] == pytest.approx(0.05)
    assert learners.chances[-1][0] == pytest.approx(2 - 2**0.5, abs=0.015)


@pytest.mark.parametrize(
    "wrong", [{"mdp": "queue"}, {"runs": 0}, {"probs": [1]}, {"step_size": -1}]
)
def test_nonsense_is_refused(wrong):
    with pytest.raises(PgarcadeError):
        pgarcade.lab.reinforce(**wrong)
