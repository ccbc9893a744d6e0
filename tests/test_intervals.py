import numpy as np
import pytest

from pgarcade.data.records.intervals import mean_interval

# How often each return came, in 1,000 episodes of a shipped checkpoint. The last is made up.
RETURNS = {
    "catch, trained": {4: 6, 6: 140, 8: 854},
    "pong, trained": {1: 2, 2: 4, 3: 47, 4: 220, 5: 727},
    "pong, untrained": {-5: 555, -4: 337, -3: 83, -2: 16, -1: 8, 2: 1},
    "breakout, untrained": {0: 820, 1: 163, 2: 10, 3: 3, 4: 2, 6: 1, 24: 1},
    "a maze that is seldom failed": {0: 50, 0.93: 450, 0.95: 500},
}


@pytest.mark.parametrize("name", RETURNS)
@pytest.mark.parametrize("episodes", [5, 10, 30, 100])
def test_the_interval_holds_the_true_mean_95_times_in_100(name, episodes):
    returns = np.repeat(list(RETURNS[name]), list(RETURNS[name].values()))
    samples = np.random.default_rng(0).choice(returns, (200, episodes))
    given = [found for sample in samples if (found := mean_interval(sample.tolist()))]
    assert len(given) > 100
    assert np.mean([low <= returns.mean() <= high for low, high in given]) >= 0.95


@pytest.mark.parametrize("returns", [[], [1], [1, 2], [1, 2, 3], [1, 2, 3, 4], [0] * 100])
def test_there_is_none_for_too_few_or_with_no_scale(returns):
    assert mean_interval(returns) is None


def test_equal_returns_do_not_prove_that_none_can_be_worse():
    low, high = mean_interval([8] * 100)
    assert low == pytest.approx(8 * 0.025 ** (1 / 100), abs=0.03)  # Clopper and Pearson's bound
    assert high > 8


def test_with_many_episodes_it_is_as_narrow_as_the_normal_interval():
    low, high = mean_interval([0, 2] * 5000)
    assert (low, high) == pytest.approx((1 - 0.0196, 1 + 0.0196), abs=0.002)
