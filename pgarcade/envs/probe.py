"""A quick look at outside environments, for the picker. It runs in a child process."""

import contextlib
import functools
import importlib
import time
from dataclasses import dataclass

import gymnasium
import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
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
    load_extras()
    return [
        label(spec.id, 200)
        for spec in gymnasium.registry.values()
        if isinstance(spec.entry_point, str)
        and spec.namespace != "pgarcade"
        and not any(family in f"{spec.entry_point} {spec.id}".lower() for family in UNPLAYABLE)
        and _imports(spec.entry_point.partition(":")[0])
    ]


@functools.cache
def _imports(module: str) -> bool:
    """Gymnasium registers some ids whose packages may be missing."""
    with contextlib.suppress(Exception):
        return bool(importlib.import_module(module))
    return False


def probe(settings: EnvSettings) -> Probed:
    """Play a little at random."""
    rng, stepping = np.random.default_rng(0), 0.0
    frames: list[np.ndarray] = []
    with contextlib.closing(open_env(settings, copies=1, watched=True)) as env:
        observations, began = env.reset(0), time.perf_counter()
        while len(frames) < PREVIEW_STEPS and time.perf_counter() - began < PREVIEW_SECONDS:
            own = next(iter(env.own_pictures(1)), None)
            frames.append(env.view(observations)[0] if own is None else own)
            before = time.perf_counter()
            observations = env.step(env.info.distribution.at_random(rng, 1)).observations
            stepping += time.perf_counter() - before
        return Probed(env.info, frames, len(frames) / stepping)
