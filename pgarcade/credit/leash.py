"""The leash, which holds a language model near the model that it started as, π_ref.

A token's drift is log π − log π_ref. Summed over an answer, it estimates KL(π ‖ π_ref). β is the
price of drifting.
"""

from dataclasses import replace

import numpy as np

from pgarcade.credit.estimator import Estimator, Experience


def leash_reward(drift: np.ndarray, beta: float) -> np.ndarray:
    """−β (log π − log π_ref), which is paid with each token's reward."""
    return -beta * drift


def leash_weight(drift: np.ndarray, beta: float) -> np.ndarray:
    """β (π_ref/π − 1), which is added to each token's weight.

    Times ∇log π, it is the gradient of GRPO's term −β (π_ref/π − log(π_ref/π) − 1).
    """
    return beta * np.expm1(-drift)


def leashed(
    experience: Experience, drift: np.ndarray, beta: float, estimator: Estimator
) -> Experience:
    """The same batch with the leash in it, where this estimator takes it."""
    if estimator.adds_leash_to_weight:
        return replace(experience, leash=leash_weight(drift, beta))
    price = leash_reward(drift, beta) / experience.reward_scale
    return replace(experience, rewards=experience.rewards + price)
