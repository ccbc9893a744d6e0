"""Ways to compute a step's credit: the rewards that its action is held responsible for."""

import numpy as np
from numpy.typing import ArrayLike

from pgarcade.credit.shapes import check_fits
from pgarcade.errors import UsageError


def discounted_sum(terms: ArrayLike, discounts: ArrayLike) -> np.ndarray:
    """S_t = x_t + d_t · S_(t+1), worked backwards from the last step.

    x is `terms` and d is `discounts`. Callers set d to 0 where an episode ends, to stop the sum.
    """
    sums = np.array(terms, dtype=np.float64)
    check_fits("terms", sums.shape, discounts=discounts)
    factors = np.broadcast_to(discounts, sums.shape)
    for t in reversed(range(len(sums) - 1)):
        sums[t] += factors[t] * sums[t + 1]
    return sums


def _for_each_step(bootstrap: ArrayLike, rewards: ArrayLike) -> np.ndarray:
    """Give `bootstrap` a row for each step. A scalar or a single row goes in the last row only."""
    given = np.asarray(bootstrap)
    rows = np.zeros(np.shape(rewards))
    check_fits("rewards", rows.shape, bootstrap=given)
    if given.ndim == rows.ndim and len(given) == len(rows):
        rows[:] = given
    else:
        rows[-1:] = given
    return rows


def _check_values(values: np.ndarray, rewards: np.ndarray) -> None:
    steps, *copies = rewards.shape
    if values.ndim != rewards.ndim or len(values) != steps + 1 or values[1:].size > rewards.size:
        raise UsageError(
            f"values has shape {values.shape} and rewards has {rewards.shape}. It must be "
            f"{(steps + 1, *copies)}: V at each step, and then V after the last."
        )


def reward_to_go(
    rewards: ArrayLike, gamma: float = 1.0, ended: ArrayLike = False, bootstrap: ArrayLike = 0.0
) -> np.ndarray:
    """G_t = Σ_(k≥t) γ^(k−t) r_k, up to the end of the step's own episode.

    `ended` marks each episode's last step. Where a time limit cut an episode short, `bootstrap` is
    V(last observation), the critic's estimate of the rewards still to come. Elsewhere it is 0.
    If it is one number, or one for each copy of the game, it applies after the last step only.

    >>> reward_to_go([8, -1, -2]).tolist()
    [5.0, -3.0, -2.0]
    >>> reward_to_go([0, 0, 0], gamma=0.5, bootstrap=8).tolist()
    [1.0, 2.0, 4.0]
    """
    check_fits("rewards", np.shape(rewards), ended=ended)
    terms = np.asarray(rewards) + gamma * _for_each_step(bootstrap, rewards)
    goes_on = np.logical_not(ended)
    return discounted_sum(terms, gamma * goes_on)


def whole_return(rewards: ArrayLike, gamma: float = 1.0, bootstrap: ArrayLike = 0.0) -> np.ndarray:
    """R = G_0: every step is credited with its episode's whole return. A column is an episode.

    >>> whole_return([8, -1, -2]).tolist()
    [5.0, 5.0, 5.0]
    """
    to_go = reward_to_go(rewards, gamma, bootstrap=bootstrap)
    return np.broadcast_to(to_go[0], to_go.shape).copy()


def gae(
    rewards: ArrayLike,
    values: ArrayLike,
    gamma: float,
    lam: float,
    ended: ArrayLike = False,
    bootstrap: ArrayLike = 0.0,
) -> np.ndarray:
    """A_t = Σ_k (γλ)^k δ_(t+k), with δ_t = r_t + γ V(s_(t+1)) − V(s_t). Schulman et al., 2016.

    A_t estimates the advantage, and δ_t is the temporal-difference error. `values` holds V(s_t),
    with one more row for the state after the last step. Where an episode ends, s_(t+1) belongs to
    the next episode, so `bootstrap` replaces its value. If `bootstrap` is one number, or one for
    each copy, it applies to the last row only, and a 0 leaves an unfinished episode's V as it is.
    """
    rewards = np.asarray(rewards)
    values = np.asarray(values, dtype=np.float64)
    _check_values(values, rewards)
    check_fits("rewards", rewards.shape, values=values[1:], ended=ended)
    bootstrap = _for_each_step(bootstrap, rewards)

    next_values = np.where(ended, bootstrap, values[1:])
    # After the last step, a bootstrap replaces V even if the episode has not ended.
    next_values[-1:] = np.where(bootstrap[-1:] != 0, bootstrap[-1:], next_values[-1:])

    td_errors = rewards + gamma * next_values - values[:-1]
    goes_on = np.logical_not(ended)
    return discounted_sum(td_errors, gamma * lam * goes_on)


def differential_advantage(
    rewards: ArrayLike, values: ArrayLike, rho: ArrayLike, lam: float
) -> np.ndarray:
    """A_t = Σ_k λ^k δ_(t+k), with δ_t = r_t − ρ + V(s_(t+1)) − V(s_t).

    ρ is the average reward per step. The sum runs on through resets, as if no episode ever ended.
    """
    check_fits("rewards", np.shape(rewards), rho=rho)
    return gae(np.subtract(rewards, rho), values, gamma=1.0, lam=lam)
