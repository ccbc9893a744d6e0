"""REINFORCE as Sutton and Barto give it in sections 13.3 and 13.4, for many runs at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pgarcade.credit import reward_to_go
from pgarcade.data.settings.rules import between, words
from pgarcade.errors import UsageError
from pgarcade.lab.exact import softmax
from pgarcade.lab.mdp import MDP
from pgarcade.lab.problems import load
from pgarcade.lab.sample import draw, draw_many, horizon

MOST_RUNS = 1000
MOST_EPISODES = 100_000
LONGEST = 1000  # a run whose policy has become certain might never end an episode


@dataclass(frozen=True)
class Lessons:
    returns: np.ndarray  # [run, episode]: each episode's discounted return
    probs: np.ndarray  # [run, observation, action]: the policies at the end
    cut_off: int  # episodes that were stopped at LONGEST steps


class _StepOfRuns(NamedTuple):
    """One step, with an entry for each run that is still playing."""

    run: np.ndarray
    observation: np.ndarray
    action: np.ndarray


class _EpisodeOfRuns(NamedTuple):
    steps: list[_StepOfRuns]
    rewards: np.ndarray  # [step, run], with 0 after a run's episode has ended
    cut_off: int


def reinforce(
    mdp: str = "corridor",
    *,
    step_size: float = 2**-13,
    baseline_step_size: float = 0.0,
    episodes: int = 1000,
    runs: int = 100,
    probs: Sequence[float] | None = None,
    seed: int = 0,
) -> Lessons:
    """After each episode, and for each of its steps in turn, with δ = G − v(s):

    v(s) ← v(s) + baseline_step_size · δ      θ ← θ + step_size · γᵗ δ ∇log π(a|s)
    """
    problem = load(words("mdp", mdp))
    if problem.is_average:
        raise UsageError(f"{mdp} has no episodes, and REINFORCE waits for the end of one.")
    step_size = between(0, 10**6)("step_size", step_size)
    baseline_step_size = between(0, 1)("baseline_step_size", baseline_step_size)
    runs = between(1, MOST_RUNS, int)("runs", runs)
    episodes = between(1, MOST_EPISODES, int)("episodes", episodes)
    rng = np.random.default_rng(between(0, 2**32 - 1, int)("seed", seed))
    first_logits = problem.uniform_logits() if probs is None else problem.logits_for(probs)

    observations, actions = problem.policy_shape
    theta = np.tile(first_logits, (runs, 1, 1))
    v = np.zeros((runs, observations))
    one_hot = np.eye(actions)
    returns = np.zeros((runs, episodes))
    cut_off = 0

    for episode in range(episodes):
        played = _play(problem, softmax(theta), rng)
        to_go = reward_to_go(played.rewards, problem.gamma)
        for t, (run, observation, action) in enumerate(played.steps):
            delta = to_go[t, run] - v[run, observation]
            v[run, observation] += baseline_step_size * delta
            grad_log_prob = one_hot[action] - softmax(theta[run, observation])
            weight = step_size * problem.gamma**t * delta
            theta[run, observation] += weight[:, None] * grad_log_prob
        returns[:, episode] = to_go[0]
        cut_off += played.cut_off
    return Lessons(returns, softmax(theta), cut_off)


def _play(mdp: MDP, policies: np.ndarray, rng: np.random.Generator) -> _EpisodeOfRuns:
    """Play one episode of each run, under that run's own policy."""
    runs = len(policies)
    longest = min(LONGEST, horizon(mdp))
    run = np.arange(runs)
    state = draw_many(mdp.start, runs, rng)
    steps = []
    rewards = np.zeros((longest, runs))
    for t in range(longest):
        observation = mdp.observation[state]
        action = draw(policies[run, observation], rng)
        outcome = (state, action, draw(mdp.chance[state, action], rng))
        steps.append(_StepOfRuns(run, observation, action))
        rewards[t, run] = mdp.reward[outcome]
        goes_on = ~mdp.done[outcome]
        run = run[goes_on]
        state = mdp.next_state[outcome][goes_on]
        if len(run) == 0:
            break
    # An episode that stops sooner, where γᵗ is negligible, has lost nothing.
    cut_off = len(run) if longest == LONGEST else 0
    return _EpisodeOfRuns(steps, rewards[: len(steps)], cut_off)
