"""Sampled gradients. The weights come from pgarcade.credit, exactly as they do in training."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pgarcade.credit import Estimator, Experience, applied_weight, importance_ratio, weigh
from pgarcade.lab.exact import Solution
from pgarcade.lab.mdp import MDP

NEGLIGIBLE = 1e-5  # an episode is followed until γ^t is this small
LONGEST_EPISODE = 20_000
ROLLOUT = 200  # the steps that count as one episode in the average-reward form


@dataclass(frozen=True)
class Sample:
    """Episodes side by side. Arrays are [step, episode]."""

    states: np.ndarray
    actions: np.ndarray
    experience: Experience  # with the exact V as its critic
    acting: np.ndarray  # the policy that played them


class _SampledStep(NamedTuple):
    """One step of every episode."""

    state: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    done: np.ndarray
    active: np.ndarray  # False once the episode has ended


def draw(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw one index from each row of probabilities."""
    cumulative = chances.cumsum(axis=1)
    thresholds = rng.random((len(chances), 1)) * cumulative[:, -1:]
    return (cumulative > thresholds).argmax(axis=1)


def draw_many(chances: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` indices from one row of probabilities."""
    return draw(np.tile(chances, (count, 1)), rng)


def horizon(mdp: MDP) -> int:
    """The most steps that an episode is played for."""
    if mdp.is_average:
        return ROLLOUT
    if mdp.gamma == 1:
        return LONGEST_EPISODE
    until_negligible = math.log(NEGLIGIBLE, max(mdp.gamma, 1e-9))
    return min(LONGEST_EPISODE, math.ceil(until_negligible))


def play(mdp: MDP, exact: Solution, episodes: int, rng: np.random.Generator) -> Sample:
    """Whole episodes or, in the average-reward form, rollouts from the stationary distribution."""
    start = exact.d.clip(0) if mdp.is_average else mdp.start
    state = draw_many(start, episodes, rng)
    active = np.ones(episodes, dtype=bool)
    steps = []
    for _ in range(horizon(mdp)):
        action = draw(exact.policy[state], rng)
        outcome = (state, action, draw(mdp.chance[state, action], rng))
        reward = mdp.reward[outcome] * active
        done = mdp.done[outcome] & active
        next_state = mdp.next_state[outcome]
        if mdp.is_average and done.any():  # a reset is an ordinary transition
            next_state[done] = draw_many(mdp.start, done.sum(), rng)
            done = np.zeros_like(done)
        steps.append(_SampledStep(state, action, reward, done=done, active=active))
        state = next_state
        active = active & ~done
        if not active.any():
            break

    states = np.array([step.state for step in steps])
    valid = np.array([step.active for step in steps])
    values = np.vstack([exact.v[states] * valid, exact.v[state] * active])
    truncated = np.zeros_like(valid)
    if not mdp.is_average:
        truncated[-1] = active
    experience = Experience(
        rewards=np.array([step.reward for step in steps]),
        terminated=np.array([step.done for step in steps]),
        truncated=truncated,
        valid=valid,
        values=values,
        final_values=truncated * values[1:],
        rho=exact.value,
    )
    actions = np.array([step.action for step in steps])
    return Sample(states, actions, experience, acting=exact.policy)


def gradients(
    mdp: MDP,
    sample: Sample,
    policy: np.ndarray,
    estimator: Estimator,
    outer_discount: bool = False,
    clip: float = 0.0,
) -> np.ndarray:
    """Σ_t w_t ∇log π(a_t|s_t), one for each episode: [episode, observation, action]."""
    log_prob = np.log(policy[sample.states, sample.actions])
    acting_log_prob = np.log(sample.acting[sample.states, sample.actions])
    ratio = importance_ratio(log_prob, acting_log_prob)
    weight = applied_weight(ratio, weigh(sample.experience, estimator).weight, clip)
    steps = len(weight)
    if outer_discount:
        weight = weight * mdp.gamma ** np.arange(steps)[:, None]

    # In softmax logits, ∇log π(a|s) is the one-hot vector of a, minus π(·|s).
    by_action = _weight_on_each_action(mdp, sample, weight)
    by_observation = by_action.sum(axis=2, keepdims=True)
    _, a_state_of_each_observation = np.unique(mdp.observation, return_index=True)
    gradient = by_action - by_observation * policy[a_state_of_each_observation]
    if mdp.is_average:
        return gradient / steps
    return gradient


def _weight_on_each_action(mdp: MDP, sample: Sample, weight: np.ndarray) -> np.ndarray:
    """Add up the weights over the steps, into [episode, observation, action]."""
    episodes = weight.shape[1]
    observations, actions = mdp.policy_shape
    row = np.arange(episodes) * observations + mdp.observation[sample.states]
    cell = row * actions + sample.actions
    totals = np.bincount(cell.ravel(), weight.ravel(), minlength=episodes * observations * actions)
    return totals.reshape(episodes, observations, actions)
