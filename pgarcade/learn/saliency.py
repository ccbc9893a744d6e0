"""Which pixels a choice depends on, by perturbation (Greydanus et al., 2018)."""

import numpy as np

from pgarcade.data.distributions.masked import ILLEGAL
from pgarcade.learn.policy import Policy

SALIENCY_COLOUR = np.array([255, 60, 220])
MAX_SPOTS = 21  # across the longer side


def saliency(policy: Policy, observation: np.ndarray, action: int | np.ndarray) -> np.ndarray:
    """For each pixel, how far the chosen action's logit moves when the spot there is blurred.

    The logit is measured from the mean logit, since adding a constant to all changes nothing.
    For a continuous action it is how far the means move.
    """
    height, width, _ = policy.info.shape
    observation, extras = observation[:height], observation[height:]
    stride = -(-max(height, width) // MAX_SPOTS)
    picture = observation.astype(np.float32)
    down, across = _bells(height, 3.0 * stride), _bells(width, 3.0 * stride)
    down, across = (bells / bells.sum(axis=1, keepdims=True) for bells in (down, across))
    blurred = np.einsum("ij,kl,jlc->ikc", down, across, picture, optimize=True)

    def preference(pictures: np.ndarray) -> np.ndarray:
        tails = np.broadcast_to(extras, (len(pictures), *extras.shape))
        parameters = policy.judge(np.hstack([np.rint(pictures).astype(np.uint8), tails]))[0]
        if policy.info.continuous:
            return policy.distribution.greedy(parameters)
        mean = parameters.mean(axis=1, where=parameters > ILLEGAL / 2)
        return (parameters[:, action] - mean)[:, None]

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
