"""A quick look at outside environments, for the picker. It runs in a child process."""

import contextlib
import functools
import importlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.cores import usable_cores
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
    most_steps_a_second: float  # with a copy on every core, and no time spent on learning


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
    """Play a little at random: once to film it, and once to time it."""
    with contextlib.closing(open_env(settings, copies=1, watched=True)) as env:
        frames = [_best_picture(env, observations) for observations in _random_play(env)]
    with contextlib.closing(open_env(settings, copies=1)) as unwatched:
        moments = [time.perf_counter() for _ in _random_play(unwatched)]
    on_one_core = (len(moments) - 1) / (moments[-1] - moments[0])
    return Probed(env.info, frames, most_steps_a_second=usable_cores() * on_one_core)


def _random_play(env: BatchEnv) -> Iterator[np.ndarray]:
    """What it shows at the start, and after each of at least one step."""
    rng = np.random.default_rng(0)
    yield env.reset(seed=0)
    deadline = time.perf_counter() + PREVIEW_SECONDS
    for _ in range(PREVIEW_STEPS):
        actions = env.info.distribution.at_random(rng, 1)
        yield env.step(actions).observations
        if time.perf_counter() > deadline:
            return


def _best_picture(env: BatchEnv, observations: np.ndarray) -> np.ndarray:
    """The environment's own if it has one, or else what the policy sees."""
    own_pictures = env.own_pictures(most=1)
    if own_pictures:
        return own_pictures[0]
    return env.view(observations)[0]
