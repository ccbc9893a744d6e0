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


def fit_picture(
    pictures: Tensor, brightens: bool, frames: int
) -> tuple[Tensor, float | None, Tensor]:
    """The background to subtract, the gain if anything moves, and the mix of planes for motion.

    With `brightens`, a picture that is dim all over is not taken at its word.
    """
    sample = pictures[:: len(pictures) // 256 + 1].float().cpu()
    background = sample.median(dim=0).values
    change = sample - background
    if not change.any():
        return background, None, torch.eye(sample.shape[-1])
    least = min(16, float(change.abs().max()) / 8) if brightens else 16
    return background, 1 / max(_spread(change), least), _differences(change, frames)


def _spread(change: Tensor) -> float:
    """Between the spread of all pixels and of the moving ones, so that small sprites stand out."""
    squares = change.square()
    return float((squares.mean() * squares[squares > 0].mean()) ** 0.25)


def _differences(pictures: Tensor, frames: int) -> Tensor:
    """The mix of planes that keeps the newest frame, and takes each other from the one after it.

    A pole that tilts by a tenth of a pixel is lost in two frames, and plain in their difference,
    once that is made as bright as the picture.
    """
    planes = pictures.shape[-1] // frames
    same = torch.eye(pictures.shape[-1])
    if frames == 1:
        return same
    steps = same[planes:] - same[:-planes]
    moved = pictures @ steps.T
    boost = min(max(_spread(pictures) / _spread(moved), 0.5), 16) if moved.any() else 1
    return torch.cat([boost * steps, same[-planes:]])
