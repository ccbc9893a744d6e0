"""Sampled gradients. The weights come from pgarcade.credit, exactly as they do in training."""

import math
from dataclasses import dataclass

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


def draw(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    totals = chances.cumsum(axis=1)
    return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


def horizon(mdp: MDP) -> int:
    if mdp.is_average:
        return ROLLOUT
    if mdp.gamma == 1:
        return LONGEST_EPISODE
    return min(LONGEST_EPISODE, math.ceil(math.log(NEGLIGIBLE, max(mdp.gamma, 1e-9))))


def play(mdp: MDP, exact: Solution, episodes: int, rng: np.random.Generator) -> Sample:
    """Whole episodes or, in the average-reward form, rollouts from the stationary distribution."""
    first = exact.d.clip(0) if mdp.is_average else mdp.start
    state = draw(np.tile(first, (episodes, 1)), rng)
    active = np.ones(episodes, dtype=bool)
    rows: list[tuple[np.ndarray, ...]] = []
    while active.any() and len(rows) < horizon(mdp):
        action = draw(exact.policy[state], rng)
        outcome = (state, action, draw(mdp.chance[state, action], rng))
        done, following = mdp.done[outcome] & active, mdp.next_state[outcome]
        if mdp.is_average and done.any():  # a reset is an ordinary transition
            following[done], done = draw(np.tile(mdp.start, (done.sum(), 1)), rng), ~active
        rows.append((state, action, mdp.reward[outcome] * active, done, active))
        state, active = following, active & ~done

    states, actions, rewards, terminated, valid = map(np.array, zip(*rows, strict=True))
    truncated = np.zeros_like(valid)
    truncated[-1] = active & (not mdp.is_average)
    values = np.vstack([exact.v[states] * valid, exact.v[state] * active])
    finals = truncated * values[1:]
    experience = Experience(rewards, terminated, truncated, valid, values, finals, exact.value)
    return Sample(states, actions, experience, exact.policy)


def gradients(
    mdp: MDP,
    sample: Sample,
    policy: np.ndarray,
    estimator: Estimator,
    outer_discount: bool = False,
    clip: float = 0.0,
) -> np.ndarray:
    """Σ_t w_t ∇log π(a_t|s_t), one for each episode: [episode, observation, action]."""
    taken = (sample.states, sample.actions)
    weight = weigh(sample.experience, estimator).weight
    ratio = importance_ratio(np.log(policy[taken]), np.log(sample.acting[taken]))
    weight = applied_weight(ratio, weight, clip)
    if outer_discount:
        weight = weight * mdp.gamma ** np.arange(len(weight))[:, None]

    # In softmax logits, ∇log π(a|s) is 1 at a, less π(·|s).
    steps, episodes = weight.shape
    rows, actions = mdp.uniform_logits().shape
    cell = (np.arange(episodes) * rows + mdp.observation[sample.states]) * actions + sample.actions
    totals = np.bincount(cell.ravel(), weight.ravel(), episodes * rows * actions)
    totals = totals.reshape(episodes, rows, actions)
    by_row = policy[np.unique(mdp.observation, return_index=True)[1]]
    return (totals - totals.sum(axis=2, keepdims=True) * by_row) / (steps if mdp.is_average else 1)
