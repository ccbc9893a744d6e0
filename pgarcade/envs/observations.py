"""A batch of observations is a plain array or, if it has several parts, a structured one.

The parts are `seen` (the picture or the state), `vector` (numbers beside a picture) and `legal`
(the mask of actions). Whatever stores, slices or joins observations carries all of them along.
"""

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo


def blank_observations(info: EnvInfo, copies: int) -> np.ndarray:
    kind = np.uint8 if info.sees_pixels else np.float32
    if not info.beside and not info.masked:
        return np.zeros((copies, *info.shape), kind)

    parts: list[tuple[str, type, tuple[int, ...]]] = [("seen", kind, info.shape)]
    if info.beside:
        parts.append(("vector", np.float32, (info.beside,)))
    if info.masked:
        parts.append(("legal", bool, (len(info.actions),)))
    return np.zeros(copies, parts)


def seen(observations: np.ndarray) -> np.ndarray:
    """A view of the pictures or the states."""
    if observations.dtype.names:
        return observations["seen"]
    return observations


def push_frame(stack: np.ndarray, frame: np.ndarray, is_first: bool) -> None:
    """Drop the oldest frame of a stack, and add this one. Frames lie along the last axis.

    An episode's first frame fills the whole stack, so that nothing of the last episode shows.
    """
    planes = frame.shape[-1]
    older_frames = stack.shape[-1] // planes - 1
    if older_frames and is_first:
        stack[..., :-planes] = np.tile(frame, older_frames)
    elif older_frames:
        stack[..., :-planes] = stack[..., planes:]
    stack[..., -planes:] = frame
