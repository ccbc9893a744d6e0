"""Wrappers that scale by running statistics, and how they are held still.

They are Gymnasium's NormalizeObservation and NormalizeReward, and Stable-Baselines3's
VecNormalize. Neither library has a call that copies their statistics out or in, so this file reads
their attributes.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers.utils import RunningMeanStd

Normaliser = Any  # they share no base class
Statistics = dict[str, RunningMeanStd]  # by the name of the attribute that holds each
RUNNING_RETURNS = ("returns", "discounted_reward")  # arrays that a step changes in place


def find(env: gymnasium.Env) -> list[Normaliser]:
    """Gymnasium's wrappers that go on changing their statistics, from the outermost in."""
    found = []
    while isinstance(env, gymnasium.Wrapper):
        if getattr(env, "update_running_mean", False):
            found.append(env)
        env = env.env
    return found


def find_vec_normalize(vector: object) -> Normaliser | None:
    """The VecNormalize among a VecEnv's wrappers, if there is one."""
    # Not hasattr, which each of these wrappers passes on to the one inside it.
    while vector is not None and "ret_rms" not in vars(vector):
        vector = vars(vector).get("venv")
    return vector


def statistics_of(normaliser: Normaliser) -> Statistics:
    attributes = vars(normaliser)
    return {name: each for name, each in attributes.items() if isinstance(each, RunningMeanStd)}


def fix_statistics(env: gymnasium.Env, statistics: list[Statistics]) -> None:
    """Give each of its normalisers these statistics, for good."""
    for normaliser, its_statistics in zip(find(env), statistics, strict=False):
        normaliser.__dict__.update(its_statistics)
        normaliser.update_running_mean = False


@contextlib.contextmanager
def held_still(normalisers: list[Normaliser]) -> Iterator[None]:
    """Their statistics do not move while we play, and the owner gets them back as they were."""
    before = [normaliser.__dict__.copy() for normaliser in normalisers]
    for normaliser in normalisers:
        _stop_updating(normaliser)
    try:
        yield
    finally:
        for normaliser, attributes in zip(normalisers, before, strict=True):
            normaliser.__dict__.update(attributes)


def _stop_updating(normaliser: Normaliser) -> None:
    attributes = vars(normaliser)
    for name in RUNNING_RETURNS:
        if name in attributes:
            setattr(normaliser, name, np.copy(attributes[name]))
    if "training" in attributes:  # a VecNormalize
        normaliser.training = False
    else:
        normaliser.update_running_mean = False
