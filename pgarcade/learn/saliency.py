"""Which pixels a choice depends on, by perturbation (Greydanus et al., 2018)."""

import numpy as np

from pgarcade.envs.observations import seen
from pgarcade.learn.policy import Policy

SALIENCY_COLOUR = np.array([255, 60, 220])
MAX_SPOTS = 21  # across the longer side


def saliency(policy: Policy, observation: np.ndarray, action: int | np.ndarray) -> np.ndarray:
    """For each pixel, how far the preference for the action moves when that spot is blurred."""
    height, width, _ = policy.info.shape
    stride = -(-max(height, width) // MAX_SPOTS)
    picture = seen(observation).astype(np.float32)
    down, across = _bells(height, 3.0 * stride), _bells(width, 3.0 * stride)
    down, across = (bells / bells.sum(axis=1, keepdims=True) for bells in (down, across))
    blurred = np.einsum("ij,kl,jlc->ikc", down, across, picture, optimize=True)

    def preference(pictures: np.ndarray) -> np.ndarray:
        altered = observation[None].repeat(len(pictures), axis=0)
        seen(altered)[:] = np.rint(pictures)
        return policy.distribution.preference(policy.judge(altered)[0], action)

    rows, columns = (
        _bells(side, 0.7 * stride)[np.minimum(np.arange(0, side, stride) + stride // 2, side - 1)]
        for side in (height, width)
    )
    original, change = preference(picture[None]), blurred - picture
    scores = [
        np.abs(
            preference(picture + (row[:, None] * columns[:, None])[..., None] * change) - original
        ).sum(axis=1)
        for row in rows
    ]
    return np.array(scores).repeat(stride, axis=0).repeat(stride, axis=1)[:height, :width]


def overlaid(picture: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The picture, tinted by each pixel's share of the largest score."""
    strength = 0.7 * (scores / (scores.max() or 1))[..., None]
    return (picture * (1 - strength) + SALIENCY_COLOUR * strength).astype(np.uint8)


def _bells(size: int, spread: float) -> np.ndarray:
    """Row i is a Gaussian that peaks at 1 on pixel i."""
    places = np.arange(size, dtype=np.float32)
    return np.exp(-0.5 * np.square((places[:, None] - places) / spread))
