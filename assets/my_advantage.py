"""An estimator to start from: pgarcade watch catch --advantage my_advantage.py:next_reward"""

import numpy as np

from pgarcade.credit import Episode


def next_reward(episode: Episode) -> np.ndarray:
    """Credit each step with only the next reward that is not zero, discounted by its distance.

    In Catch, no move has much effect on the fruit after this one, so the later rewards are noise.
    """
    weights = np.zeros(len(episode))
    credit = 0.0
    for t in reversed(range(len(episode))):
        credit = episode.rewards[t] or episode.gamma * credit
        weights[t] = credit
    return weights
