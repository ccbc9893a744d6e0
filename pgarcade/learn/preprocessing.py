"""Bringing an environment's numbers near 1, so that its choice of units does not matter."""

import math

import numpy as np
import torch
from torch import Tensor

ORDINARY_REWARDS = (0.01, 100.0)
FARTHEST = 10.0  # a standardised input is clipped to this many spreads from its mean


def reward_scale(rewards: np.ndarray, so_far: float | None, has_critic: bool) -> float | None:
    """What rewards are divided by: the power of ten nearest to the largest yet.

    A critic needs targets near 1. With none, rewards of an ordinary size are left as they are.
    """
    largest = float(np.abs(rewards).max())
    if largest < 1e-300:
        return so_far
    nearest = 10.0 ** min(round(math.log10(largest)), 300)
    if so_far and nearest <= so_far:
        return so_far
    is_ordinary = ORDINARY_REWARDS[0] <= largest <= ORDINARY_REWARDS[1]
    return max(1.0 if is_ordinary and not has_critic else nearest, so_far or 0.0)


def standardised(x: Tensor, centre: Tensor, gain: Tensor) -> Tensor:
    return ((x - centre) * gain).clamp(-FARTHEST, FARTHEST)


def follow(centre: Tensor, gain: Tensor, batch: Tensor, earlier: int) -> None:
    """Move each feature's mean, and 1 / its spread, to those of `earlier` steps and this batch.

    A feature that has never moved has a gain of 0.
    """
    x, mean, old_gain = (each.cpu().double() for each in (batch, centre, gain))
    share, shift = len(x) / (earlier + len(x)), x.mean(dim=0) - mean
    before = torch.where(old_gain > 0, old_gain**-2, 0)
    now = (x - x.mean(dim=0)).square().mean(dim=0)
    variance = (1 - share) * (before + share * shift**2) + share * now
    centre.copy_(mean + share * shift)
    gain.copy_(torch.where(variance > 1e-70, variance.rsqrt(), 0))
