"""A quick look at outside environments, for the picker. It runs in a child process."""

import contextlib
import functools
import importlib
import time
from dataclasses import dataclass

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv
from pgarcade.envs.catalog import open_env
from pgarcade.envs.outside.registry import load_extras
from pgarcade.text import label

PREVIEW_STEPS = 80
PREVIEW_SECONDS = 1.0
# Gymnasium's own families that need a package that we do not name.
UNPLAYABLE = ("phys2d", "tabular")


@dataclass(frozen=True)
class Probed:
    info: EnvInfo
    frames: list[np.ndarray]
    steps_per_second: float  # of the environment alone


def installed_ids() -> list[str]:
    """The outside environments that can be played on this machine."""
    load_extras()
    return [label(spec.id, 200) for spec in gymnasium.registry.values() if _is_offered(spec)]


def _is_offered(spec: EnvSpec) -> bool:
    if not isinstance(spec.entry_point, str) or spec.namespace == "pgarcade":
        return False
    for family in UNPLAYABLE:
        if family in spec.entry_point.lower() or family in spec.id.lower():
            return False
    module, _, _ = spec.entry_point.partition(":")
    return _imports(module)


@functools.cache
def _imports(module: str) -> bool:
    """Gymnasium registers some ids whose packages may be missing."""
    try:
        importlib.import_module(module)
    except Exception:
        return False
    return True


def probe(settings: EnvSettings) -> Probed:
    """Play a little at random."""
    rng = np.random.default_rng(0)
    frames: list[np.ndarray] = []
    stepping_seconds = 0.0
    with contextlib.closing(open_env(settings, copies=1, watched=True)) as env:
        observations = env.reset(seed=0)
        deadline = time.perf_counter() + PREVIEW_SECONDS
        while len(frames) < PREVIEW_STEPS and time.perf_counter() < deadline:
            frames.append(_best_picture(env, observations))
            began = time.perf_counter()
            actions = env.info.distribution.at_random(rng, 1)
            observations = env.step(actions).observations
            stepping_seconds += time.perf_counter() - began
    return Probed(env.info, frames, steps_per_second=len(frames) / stepping_seconds)


def _best_picture(env: BatchEnv, observations: np.ndarray) -> np.ndarray:
    """The environment's own if it has one, or else what the policy sees."""
    own_pictures = env.own_pictures(most=1)
    if own_pictures:
        return own_pictures[0]
    return env.view(observations)[0]
