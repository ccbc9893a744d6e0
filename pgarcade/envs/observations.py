"""Numbers that travel at the end of an observation: a vector beside a picture, and a mask.

So whatever stores, batches or replays an observation carries them too. After a picture they are
float32s, written as bytes into extra rows. `Policy.seen` and `Policy.extras` take them apart.
"""

import math

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo


def blank_observations(info: EnvInfo, copies: int) -> np.ndarray:
    length, *row = info.shape
    if not info.sees_pixels:
        return np.zeros((copies, length + info.extras), np.float32)
    return np.zeros((copies, length + math.ceil(4 * info.extras / math.prod(row)), *row), np.uint8)


def extras_of(observation: np.ndarray, info: EnvInfo) -> np.ndarray:
    """A view of one observation's extras, to write them through."""
    tail = observation[info.shape[0] :].reshape(-1).view(np.uint8)
    return tail[: 4 * info.extras].view(np.float32)
