"""Which actions an outside environment allows now."""

import functools

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from pgarcade.envs.outside.parts import Info, Observation, Path, holds_numbers, leaves, pick
from pgarcade.text import label

METHOD = "action_masks"  # the environment's method that gives a mask
KEY = "action_mask"  # its key in a step's info
ENTRIES = (KEY, METHOD, "legal_actions_mask")  # its names in a Dict observation


def find_entry(space: spaces.Space) -> Path | None:
    """Where an observation holds its mask, at any depth. The mask may itself have parts."""
    for path, _ in leaves(space):
        for depth, key in enumerate(path, start=1):
            if key in ENTRIES:
                return path[:depth]
    return None


def with_observed(info: Info, observation: Observation, entry: Path | None) -> Info:
    """A step's info, with the mask that its observation holds."""
    if entry is None:
        return info
    return info | {KEY: pick(observation, entry)}


def gives_mask(env: gymnasium.Env, info: object) -> bool:
    return env.has_wrapper_attr(METHOD) or (isinstance(info, dict) and KEY in info)


def legal_actions(env: gymnasium.Env, info: Info, actions: int) -> np.ndarray:
    """True for each legal action. At a step that gives no mask, all are."""
    mask = info.get(KEY)
    if mask is None and env.has_wrapper_attr(METHOD):
        mask = env.get_wrapper_attr(METHOD)()
    if mask is None:
        return np.ones(actions, dtype=bool)
    return read_mask(mask, env.action_space, actions)


def read_mask(mask: ArrayLike, space: spaces.Space, actions: int) -> np.ndarray:
    """The flags of a mask for a step that is still to be played."""
    legal = flags(mask, space, actions)
    if not legal.any():
        raise ValueError("the action mask allows no action, though the episode has not ended")
    return legal


def flags(mask: ArrayLike, space: spaces.Space, actions: int) -> np.ndarray:
    """One flag for each action, from any of the forms in which environments give a mask."""
    flat = np.ravel(np.hstack(mask) if isinstance(mask, tuple | list) else mask)
    if not holds_numbers(flat):
        raise ValueError(f"the action mask holds {label(repr(mask))}, not True and False")
    legal = flat > 0

    sizes = _choice_sizes(space)
    if len(sizes) > 1 and len(legal) == sum(sizes):
        # It is one mask for each choice, end to end. A combination is legal if all its parts are.
        starts = np.cumsum(sizes)[:-1]
        by_choice = np.split(legal, starts)
        legal = functools.reduce(np.logical_and.outer, by_choice).ravel()
    if len(legal) != actions:
        raise ValueError(f"the action mask has {len(legal)} entries, for {actions} actions")
    return legal


def _choice_sizes(space: spaces.Space) -> list[int]:
    """How many options each choice has, where an action makes several."""
    if isinstance(space, spaces.MultiDiscrete):
        return space.nvec.ravel().tolist()
    if isinstance(space, spaces.MultiBinary):
        return [2] * spaces.flatdim(space)
    return []
