"""REINFORCE as Sutton and Barto give it in sections 13.3 and 13.4, for many runs at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pgarcade.credit import reward_to_go
from pgarcade.data.settings.rules import between, words
from pgarcade.errors import UsageError
from pgarcade.lab.exact import softmax
from pgarcade.lab.mdp import MDP
from pgarcade.lab.problems import load
from pgarcade.lab.sample import draw, horizon

MOST_RUNS, MOST_EPISODES = 1000, 100_000
LONGEST = 1000  # a run whose policy has become certain might never end an episode


@dataclass(frozen=True)
class Lessons:
    returns: np.ndarray  # [run, episode]: each episode's discounted return
    probs: np.ndarray  # [run, observation, action]: the policies at the end
    cut_off: int  # episodes that were stopped at LONGEST steps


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
    alpha = between(0, 10**6)("step_size", step_size)
    beta = between(0, 1)("baseline_step_size", baseline_step_size)
    runs = between(1, MOST_RUNS, int)("runs", runs)
    returns = np.zeros((runs, between(1, MOST_EPISODES, int)("episodes", episodes)))
    rng = np.random.default_rng(between(0, 2**32 - 1, int)("seed", seed))
    start = problem.uniform_logits() if probs is None else problem.logits_for(probs)
    theta, v = np.tile(start, (runs, 1, 1)), np.zeros((runs, len(start)))
    taken, cut_off = np.eye(start.shape[1]), 0

    for episode in range(returns.shape[1]):
        steps, rewards, unfinished = _play(problem, softmax(theta), rng)
        to_go = reward_to_go(rewards, problem.gamma)
        for t, (run, seen, action) in enumerate(steps):
            delta = to_go[t, run] - v[run, seen]
            v[run, seen] += beta * delta
            slope = taken[action] - softmax(theta[run, seen])
            theta[run, seen] += (alpha * problem.gamma**t * delta)[:, None] * slope
        returns[:, episode], cut_off = to_go[0], cut_off + unfinished
    return Lessons(returns, softmax(theta), cut_off)


def _play(
    mdp: MDP, policies: np.ndarray, rng: np.random.Generator
) -> tuple[list[tuple[np.ndarray, ...]], np.ndarray, int]:
    """At each step: the runs still playing, what each saw, and what it did."""
    run, longest = np.arange(len(policies)), min(LONGEST, horizon(mdp))
    state = draw(np.tile(mdp.start, (len(run), 1)), rng)
    steps: list[tuple[np.ndarray, ...]] = []
    rewards = np.zeros((longest, len(run)))
    for t in range(longest):
        seen = mdp.observation[state]
        action = draw(policies[run, seen], rng)
        outcome = (state, action, draw(mdp.chance[state, action], rng))
        steps.append((run, seen, action))
        rewards[t, run], playing = mdp.reward[outcome], ~mdp.done[outcome]
        run, state = run[playing], mdp.next_state[outcome][playing]
        if not len(run):
            break
    return steps, rewards[: len(steps)], (len(run) if longest == LONGEST else 0)
