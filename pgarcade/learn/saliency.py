"""Which pixels a choice depends on, by perturbation (Greydanus et al., 2018).

One spot of the picture at a time is blurred. Its score is how far that moves the policy's
preference for the action.
"""

import math

import numpy as np

from pgarcade.envs.observations import seen
from pgarcade.learn.policy import Policy

SALIENCY_COLOUR = np.array([255, 60, 220])
STRONGEST_TINT = 0.7
MAX_SPOTS = 21  # across the longer side
# In units of the distance between two spots.
BLUR_SPREAD = 3.0
SPOT_SPREAD = 0.7


def saliency(policy: Policy, observation: np.ndarray, action: int | np.ndarray) -> np.ndarray:
    """A score for each pixel."""
    height, width, _ = policy.info.shape
    spacing = math.ceil(max(height, width) / MAX_SPOTS)
    picture = seen(observation).astype(np.float32)
    change_when_blurred = _blurred(picture, BLUR_SPREAD * spacing) - picture

    def preference(pictures: np.ndarray) -> np.ndarray:
        observations = observation[None].repeat(len(pictures), axis=0)
        seen(observations)[:] = np.rint(pictures)
        pi_parameters, _ = policy.judge(observations)
        return policy.distribution.preference(pi_parameters, action)

    original = preference(picture[None])
    across = _spots(width, spacing)
    scores = []
    for down in _spots(height, spacing):
        masks = down[:, None] * across[:, None]  # [spot, row, column], for one row of spots
        altered = picture + masks[..., None] * change_when_blurred
        scores.append(np.abs(preference(altered) - original).sum(axis=1))
    by_pixel = np.array(scores).repeat(spacing, axis=0).repeat(spacing, axis=1)
    return by_pixel[:height, :width]


def overlaid(picture: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The picture, tinted by each pixel's share of the largest score."""
    largest = scores.max() or 1
    tint = STRONGEST_TINT * (scores / largest)[..., None]
    return (picture * (1 - tint) + SALIENCY_COLOUR * tint).astype(np.uint8)


def _blurred(picture: np.ndarray, spread: float) -> np.ndarray:
    height, width, _ = picture.shape
    down = _bells(height, spread)
    across = _bells(width, spread)
    down /= down.sum(axis=1, keepdims=True)
    across /= across.sum(axis=1, keepdims=True)
    return np.einsum("ij,kl,jlc->ikc", down, across, picture, optimize=True)


def _spots(size: int, spacing: int) -> np.ndarray:
    """Along one side, a bell for each spot."""
    middles = np.minimum(np.arange(0, size, spacing) + spacing // 2, size - 1)
    return _bells(size, SPOT_SPREAD * spacing)[middles]


def _bells(size: int, spread: float) -> np.ndarray:
    """Row i is a Gaussian that peaks at 1 on pixel i."""
    places = np.arange(size, dtype=np.float32)
    return np.exp(-0.5 * np.square((places[:, None] - places) / spread))
