"""A batch of observations is a plain array or, if it has several parts, a structured one.

The parts are `seen` (the picture or the state), `vector` (numbers beside a picture) and `legal`
(the mask of actions). Whatever stores, slices or joins observations carries all of them along.
"""

from typing import Any

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo


def blank_observations(info: EnvInfo, copies: int) -> np.ndarray:
    kind = np.uint8 if info.sees_pixels else np.float32
    parts: list[Any] = [("seen", kind, info.shape)]
    if info.beside:
        parts.append(("vector", np.float32, (info.beside,)))
    if info.masked:
        parts.append(("legal", bool, (len(info.actions),)))
    return np.zeros(copies, parts) if len(parts) > 1 else np.zeros((copies, *info.shape), kind)


def seen(observations: np.ndarray) -> np.ndarray:
    """A view of the pictures or the states."""
    return observations["seen"] if observations.dtype.names else observations


def push_frame(stack: np.ndarray, frame: np.ndarray, is_first: bool) -> None:
    """An episode's first frame fills the whole stack, so that nothing of the last one shows."""
    planes = frame.shape[-1]
    if planes < stack.shape[-1]:
        older = stack.shape[-1] // planes - 1
        stack[..., :-planes] = np.tile(frame, older) if is_first else stack[..., planes:]
    stack[..., -planes:] = frame
