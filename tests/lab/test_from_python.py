import numpy as np
import pytest

import pgarcade
from pgarcade import PgarcadeError

START = [0.95, 0.05]


def value(p):
    return (2 * p - 4) / (p * (1 - p))


def test_one_episodes_step_is_the_true_gradient_on_average():
    size, runs = (
        1e-7,
        [
            pgarcade.lab.reinforce(
                step_size=1e-7, episodes=1, runs=1000, probs=[0.2, 0.8], seed=seed
            )
            for seed in range(30)
        ],
    )
    assert np.mean([each.returns for each in runs]) == pytest.approx(value(0.8), rel=0.02)
    moved = np.mean([each.probs[:, 0, 1] - 0.8 for each in runs])
    slope = (value(0.8001) - value(0.7999)) / 0.0002
    assert moved == pytest.approx(size * 2 * (0.8 * 0.2) ** 2 * slope, rel=0.15)


def test_a_baseline_makes_a_large_step_safe():
    def final(**baseline):
        sizes = {"step_size": 2**-9, "episodes": 100, "runs": 20}
        return pgarcade.lab.reinforce(probs=START, **sizes, **baseline)

    assert final().cut_off > 0
    assert final(baseline_step_size=2**-6).returns[:, -20:].mean() > -20


def test_the_labs_own_learners_give_their_exact_values():
    curves = pgarcade.lab.learning_curves("corridor")
    assert curves["policy gradient"][0] == pytest.approx(value(0.05))
    assert curves["policy gradient"][-1] > -12 > curves["ε-greedy Q-learning"][-1]


@pytest.mark.parametrize(
    "wrong", [{"mdp": "queue"}, {"runs": 0}, {"probs": [1]}, {"step_size": -1}]
)
def test_nonsense_is_refused(wrong):
    with pytest.raises(PgarcadeError):
        pgarcade.lab.reinforce(**wrong)
