import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pgarcade import credit
from pgarcade.errors import UsageError

rewards = st.lists(st.floats(-10, 10), min_size=1, max_size=20)
gammas = st.floats(0, 1)


def one_episode(paid, truncated=False, final_value=0.0):
    column = np.array(paid, float)[:, None]
    last = (np.arange(len(paid)) == len(paid) - 1)[:, None]
    return credit.Experience(
        column,
        last & (not truncated),
        last & truncated,
        np.ones_like(last),
        np.zeros((len(paid) + 1, 1)),
        last * final_value * truncated,
    )


def test_the_worked_example():
    assert credit.whole_return([8, -1, -2]).tolist() == [5, 5, 5]
    assert credit.reward_to_go([8, -1, -2]).tolist() == [5, -3, -2]


def test_credit_stops_at_an_episodes_end():
    assert credit.reward_to_go([1, 1, 10], 0.5, [False, True, True]).tolist() == [1.5, 1, 10]


def test_rewards_are_discounted_and_summed():
    assert_allclose(credit.reward_to_go([1, 1, 1], 0.99), [2.9701, 1.99, 1])


@pytest.mark.parametrize("kind", ["episode", "to-go", "gae"])
@pytest.mark.parametrize(("truncated", "expected"), [(True, 5.5), (False, 1)])
def test_a_time_limit_is_not_an_ending(kind, truncated, expected):
    seen = one_episode([1], truncated, final_value=5)
    assert credit.weigh(seen, credit.Estimator(kind, "critic", 0.9)).credit.item() == expected
    assert seen.rewards.item() == 1


@pytest.mark.parametrize("paid", [[1], [0, 0, 0]])
def test_normalising_with_no_spread_stays_finite(paid):
    weighed = credit.weigh(one_episode(paid), credit.Estimator(baseline="none", normalize=True))
    assert not weighed.weight.any()


def test_an_episode_is_left_out_of_its_own_baseline():
    assert credit.leave_one_out(np.array([[1.0, 2, 6]])).tolist() == [[4, 3.5, 1.5]]


@given(rewards, gammas)
def test_reward_to_go_is_its_definition(paid, gamma):
    sums = [sum(gamma**k * r for k, r in enumerate(paid[t:])) for t in range(len(paid))]
    assert_allclose(credit.reward_to_go(paid, gamma), sums, atol=1e-9)


@given(rewards, gammas)
def test_gae_runs_from_one_step_to_monte_carlo(paid, gamma):
    values = np.append(np.cos(np.arange(len(paid))), 0)
    monte_carlo = credit.reward_to_go(paid, gamma) - values[:-1]
    assert_allclose(credit.gae(paid, values, gamma, 1), monte_carlo, atol=1e-9)
    one_step = paid + gamma * values[1:] - values[:-1]
    assert_allclose(credit.gae(paid, values, gamma, 0), one_step, atol=1e-9)


def test_the_differential_advantage_subtracts_rho():
    assert credit.differential_advantage([1, 3], [0, 0, 4], 2, 0.5).tolist() == [1.5, 5]


def test_clipping_stops_only_a_push_that_has_gone_far_enough():
    ratio, weight = np.array([1.3, 1.3, 0.7, 0.7, 1.1]), np.array([1, -1, 1, -1, 1])
    assert credit.applied_weight(ratio, weight, 0.2).tolist() == [0, -1.3, 0.7, 0, 1.1]
    assert credit.applied_weight(ratio, weight).tolist() == (ratio * weight).tolist()


def test_reuse_figures():
    assert credit.effective_sample_size(np.array([1.0, 1, 0, 0])) == 2
    assert credit.kl_divergence(np.ones(3)) == 0
    assert credit.kl_divergence(np.array([np.e])) == pytest.approx(np.e - 2)


@pytest.mark.parametrize("bootstrap", [1, [1], [0, 0, 1]])
def test_one_bootstrap_applies_after_the_last_step_only(bootstrap):
    nothing, expected = [0, 0, 0], [0.729, 0.81, 0.9]
    assert_allclose(credit.reward_to_go(nothing, 0.9, bootstrap=bootstrap), expected)
    assert_allclose(credit.whole_return(nothing, 0.9, bootstrap), [0.729] * 3)
    assert_allclose(credit.gae(nothing, [0] * 4, 0.9, 1, bootstrap=bootstrap), expected)
    ended = [True, False, True]
    assert_allclose(credit.reward_to_go(nothing, 0.9, ended, bootstrap), [0, 0.81, 0.9])
    assert_allclose(credit.gae(nothing, [0] * 4, 0.9, 1, ended, bootstrap), [0, 0.81, 0.9])


@pytest.mark.parametrize("bootstrap", [[4, 8], [[4, 8]]])
def test_each_copy_may_have_its_own_bootstrap(bootstrap):
    nothing, expected = np.zeros((2, 2)), [[1, 2], [2, 4]]
    assert credit.reward_to_go(nothing, 0.5, bootstrap=bootstrap).tolist() == expected
    assert credit.whole_return(nothing, 0.5, bootstrap).tolist() == [[1, 2], [1, 2]]
    assert credit.gae(nothing, np.zeros((3, 2)), 0.5, 1, False, bootstrap).tolist() == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"credit": "to_go"}, "Did you mean 'to-go'"),
        ({"baseline": "Critic"}, "Did you mean 'critic'"),
        ({"baseline": None}, "Unknown baseline"),
        ({"baseline": np.nan}, "Unknown baseline"),
        ({"gamma": 1.01}, "gamma must be a number from 0 to 1"),
        ({"gamma": "0.9"}, "gamma must be"),
        ({"lam": -0.1}, "lam must be"),
        ({"lam": np.nan}, "lam must be"),
    ],
)
def test_an_estimator_refuses_what_it_does_not_know(settings, message):
    with pytest.raises(UsageError, match=message):
        credit.Estimator(**settings)
