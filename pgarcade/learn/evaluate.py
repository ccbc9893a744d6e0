"""Scoring a policy on fresh episodes."""

import contextlib

import numpy as np

from pgarcade.data.settings.env_info import SCORING_STEPS
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.catalog import open_env
from pgarcade.learn.policy import Policy
from pgarcade.waiting import with_progress

EVALUATION_STREAM = 1000  # apart from the streams that a run of the same seed trained on


def evaluate(
    policy: Policy, spec: RunSpec, episodes: int, seed: int, greedy: bool
) -> tuple[list[float], int, float | None]:
    """Each episode's return, how many were cut off as endless, and a language model's KL.

    Every episode that starts is counted. Taking the first to finish would favour short ones.
    """
    if policy.info.is_text:
        from pgarcade.learn.language.collector import evaluate_text

        rewards, kl = evaluate_text(policy, spec, episodes, [seed, EVALUATION_STREAM], greedy)
        return rewards, 0, kl
    rng = np.random.default_rng([seed, EVALUATION_STREAM])
    pi = policy.distribution
    copies = min(episodes, 10 if policy.centred else 500)
    returns: list[float] = []
    cut_off = 0
    with contextlib.closing(open_env(spec, copies)) as env:
        while len(returns) < episodes:
            observations = env.reset(int(rng.integers(2**31)))
            wanted = min(copies, episodes - len(returns))
            active, totals = np.arange(copies) < wanted, np.zeros(copies)
            steps = range(SCORING_STEPS if spec.endless else MAX_EPISODE_STEPS)
            for _ in with_progress(iter(steps), f"{len(returns)} of {episodes} episodes; steps"):
                parameters = policy.judge(observations)[0]
                actions = pi.greedy(parameters) if greedy else pi.sample(parameters, rng)
                step = env.step(actions, active)
                observations = step.observations
                totals += np.where(active, step.rewards, 0)
                active &= ~(step.terminated | step.truncated)
                if not active.any():
                    break
            cut_off += 0 if spec.endless else int(active.sum())
            returns += totals[:wanted].tolist()
    return returns, cut_off, None
