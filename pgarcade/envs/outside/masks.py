"""Which actions an outside environment allows now."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.envs.outside.parts import Path, leaves, pick
from pgarcade.text import label

METHOD, KEY = "action_masks", "action_mask"
ENTRIES = (KEY, METHOD, "legal_actions_mask")  # its names in a Dict observation


def find_entry(space: spaces.Space) -> Path | None:
    """Where an observation holds its mask, at any depth. The mask may itself have parts."""
    for path, _ in leaves(space):
        for depth, key in enumerate(path, start=1):
            if key in ENTRIES:
                return path[:depth]
    return None


def with_observed(info: dict[str, Any], observation: Any, entry: Path | None) -> dict[str, Any]:
    """A step's info, with the mask that its observation holds."""
    if entry is None:
        return info
    return info | {KEY: pick(observation, entry)}


def gives_mask(env: gymnasium.Env, info: Any) -> bool:
    return env.has_wrapper_attr(METHOD) or (isinstance(info, dict) and KEY in info)


def legal_actions(env: gymnasium.Env, info: dict[str, Any], actions: int) -> np.ndarray:
    """True for each legal action. At a step that gives no mask, all are."""
    mask = info.get(KEY)
    if mask is None and env.has_wrapper_attr(METHOD):
        mask = env.get_wrapper_attr(METHOD)()
    if mask is None:
        return np.ones(actions, dtype=bool)
    return read_mask(mask, env.action_space, actions)


def read_mask(mask: Any, space: spaces.Space, actions: int) -> np.ndarray:
    legal = flags(mask, space, actions)
    if not legal.any():
        raise ValueError("the action mask allows no action, though the episode has not ended")
    return legal


def flags(mask: Any, space: spaces.Space, actions: int) -> np.ndarray:
    """One flag for each action, from any of the forms in which environments give a mask."""
    flat = np.hstack(mask) if isinstance(mask, tuple | list) else mask
    flat = np.ravel(flat)
    if flat.dtype.kind not in "biuf":
        raise ValueError(f"the action mask holds {label(repr(mask))}, not True and False")
    legal, sizes = flat > 0, _choices(space)
    if len(sizes) > 1 and len(legal) == sum(sizes):  # one mask for each choice, end to end
        each = np.split(legal, np.cumsum(sizes)[:-1])
        legal = functools.reduce(np.logical_and.outer, each).ravel()
    if len(legal) != actions:
        raise ValueError(f"the action mask has {len(legal)} entries, for {actions} actions")
    return legal


def _choices(space: spaces.Space) -> list[int]:
    if isinstance(space, spaces.MultiDiscrete):
        return space.nvec.ravel().tolist()
    return [2] * spaces.flatdim(space) if isinstance(space, spaces.MultiBinary) else []
