"""Bringing an environment's numbers near 1, so that its choice of units does not matter."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

SMALLEST_ORDINARY_REWARD = 0.01
LARGEST_ORDINARY_REWARD = 100.0
LARGEST_EXPONENT = 300  # of a float, in powers of ten
FARTHEST = 10.0  # a standardised input is clipped to this many spreads from its mean
LEAST_VARIANCE = 1e-70  # below this, a feature counts as never having moved
SAMPLED_PICTURES = 256
LEAST_PICTURE_SPREAD = 16  # in grey levels, so that faint noise is not blown up
MOTION_BOOSTS = (0.5, 16)  # the least and the most


def reward_scale(rewards: np.ndarray, so_far: float | None, has_critic: bool) -> float | None:
    """What rewards are divided by: the power of ten nearest to the largest yet.

    A critic needs targets near 1. With none, rewards of an ordinary size are left as they are.
    """
    largest = float(np.abs(rewards).max())
    if largest < 10.0**-LARGEST_EXPONENT:
        return so_far
    scale = 10.0 ** min(round(math.log10(largest)), LARGEST_EXPONENT)
    if so_far and scale <= so_far:
        return so_far
    is_ordinary = SMALLEST_ORDINARY_REWARD <= largest <= LARGEST_ORDINARY_REWARD
    if is_ordinary and not has_critic:
        scale = 1.0
    return max(scale, so_far or 0.0)


def standardised(x: Tensor, centre: Tensor, gain: Tensor) -> Tensor:
    return ((x - centre) * gain).clamp(-FARTHEST, FARTHEST)


def follow(centre: Tensor, gain: Tensor, batch: Tensor, earlier: int) -> None:
    """Move each feature's mean, and 1 / its spread, to those of `earlier` steps and this batch.

    A feature that has never moved has a gain of 0.
    """
    x = batch.cpu().double()
    batch_mean = x.mean(dim=0)
    batch_variance = (x - batch_mean).square().mean(dim=0)
    old_mean = centre.cpu().double()
    old_gain = gain.cpu().double()
    old_variance = torch.where(old_gain > 0, old_gain**-2, 0)

    share = len(x) / (earlier + len(x))  # the batch's, of all the steps so far
    shift = batch_mean - old_mean
    variance = (1 - share) * (old_variance + share * shift**2) + share * batch_variance
    centre.copy_(old_mean + share * shift)
    gain.copy_(torch.where(variance > LEAST_VARIANCE, variance.rsqrt(), 0))


class PictureFit(NamedTuple):
    background: Tensor  # to subtract
    gain: float | None  # to multiply by, if anything moves
    motion: Tensor  # the mix of planes that turns a stack of frames into their differences


def fit_picture(pictures: Tensor, brightens: bool, frames: int) -> PictureFit:
    """With `brightens`, a picture that is dim all over gets a larger gain."""
    stride = len(pictures) // SAMPLED_PICTURES + 1
    sample = pictures[::stride].float().cpu()
    background = sample.median(dim=0).values
    change = sample - background
    if not change.any():
        return PictureFit(background, gain=None, motion=torch.eye(sample.shape[-1]))

    least_spread: float = LEAST_PICTURE_SPREAD
    if brightens:
        largest_change = float(change.abs().max())
        least_spread = min(least_spread, largest_change / 8)
    gain = 1 / max(_spread(change), least_spread)
    return PictureFit(background, gain, _differences(change, frames))


def _spread(change: Tensor) -> float:
    """Between the spread of all pixels and of the moving ones, so that small sprites stand out."""
    squares = change.square()
    of_all = squares.mean()
    of_moving = squares[squares > 0].mean()
    return float((of_all * of_moving) ** 0.25)


def _differences(pictures: Tensor, frames: int) -> Tensor:
    """The mix of planes that keeps the newest frame, and takes each other from the one after it.

    A pole that tilts by a tenth of a pixel is lost in two frames, and plain in their difference,
    once that is made as bright as the picture.
    """
    identity = torch.eye(pictures.shape[-1])
    if frames == 1:
        return identity
    planes = pictures.shape[-1] // frames  # in one frame
    newest = identity[-planes:]
    differences = identity[planes:] - identity[:-planes]
    moved = pictures @ differences.T
    boost = 1.0
    if moved.any():
        boost = float(np.clip(_spread(pictures) / _spread(moved), *MOTION_BOOSTS))
    return torch.cat([boost * differences, newest])
