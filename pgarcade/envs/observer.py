"""Choosing what the policy sees of an outside environment, and reading it at every step."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.envs.pixels import Layout, fitted, is_picture
from pgarcade.errors import UsageError, unknown
from pgarcade.settings.spec import EnvSettings
from pgarcade.text import label

DEFAULT_PICTURE_SIZE = 64
DEFAULT_FRAME_STACK = 2  # the fewest that show movement
MAX_FEATURES = 65_536
MAX_SOURCE_VALUES = 4096 * 4096 * 4
NUMERIC = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)

Path = tuple[str | int, ...]


def _leaves(space: spaces.Space, path: Path = ()) -> Iterator[tuple[Path, spaces.Space]]:
    if isinstance(space, spaces.Dict):
        for key, part in space.spaces.items():
            yield from _leaves(part, (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space.spaces):
            yield from _leaves(part, (*path, index))
    else:
        yield path, space


def _name(path: Path) -> str:
    return ".".join(map(str, path))


def _pick(observation: Any, path: Path) -> Any:
    for key in path:
        observation = observation[key]
    return observation


def _numbers(value: Any, space: spaces.Space | None) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"the observation holds {label(repr(value))}, not numbers")
    if isinstance(space, spaces.Discrete):
        if array.size != 1 or not space.start <= array.item() < space.start + space.n:
            raise ValueError(f"the observation {label(value)} is outside {space}")
        return array.reshape(()).astype(np.int64)
    if space is not None and array.shape != space.shape:
        raise ValueError(f"the observation's shape is {array.shape}, not {space.shape}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError("the observation holds NaN or infinity")
    return array


class Observer:
    """Turns observations into frames: a picture in bytes, or a vector of floats."""

    def __init__(self, space: spaces.Space, settings: EnvSettings, can_render: bool) -> None:
        self._settings = settings
        everything = dict(_leaves(space))
        parts = self._chosen(everything)
        pictures = {path: part for path, part in parts.items() if is_picture(part)}

        self.renders = settings.observe == "pixels" and not pictures
        self.sees_pixels = self.renders or (settings.observe != "state" and bool(pictures))
        if self.renders and not can_render:
            raise UsageError(
                f"{settings.env} has no picture in its observation and no 'rgb_array' render "
                "mode, so there are no pixels to learn from. Use --observe state."
            )
        if self.sees_pixels and len(pictures) > 1:
            raise UsageError(
                f"{settings.env} observes several pictures. Choose one with --observation-key: "
                f"{', '.join(label(_name(path)) for path in pictures)}."
            )
        self._parts = pictures if self.sees_pixels else self._numeric(parts)
        self._ignored = [] if self.renders else [p for p in everything if p not in self._parts]
        self._layout = Layout(False, 0, 255)
        self.stack = settings.frame_stack or (DEFAULT_FRAME_STACK if self.sees_pixels else 1)

    def _chosen(self, parts: dict[Path, spaces.Space]) -> dict[Path, spaces.Space]:
        key = self._settings.observation_key
        chosen = {p: part for p, part in parts.items() if f"{_name(p)}.".startswith(f"{key}.")}
        if key and not chosen:
            raise unknown("observation key", key, [label(_name(path)) for path in parts if path])
        return chosen if key else parts

    def _numeric(self, parts: dict[Path, spaces.Space]) -> dict[Path, spaces.Space]:
        numeric: dict[Path, spaces.Space] = {
            path: part for path, part in parts.items() if isinstance(part, NUMERIC)
        }
        features = sum(spaces.flatdim(part) for part in numeric.values())
        if not features:
            kinds = ", ".join(type(part).__name__ for part in parts.values()) or "nothing"
            raise UsageError(
                f"{self._settings.env} observes {kinds}: neither a picture nor a fixed set of "
                "numbers. If it renders, try --observe pixels."
            )
        if features > MAX_FEATURES:
            raise UsageError(
                f"{self._settings.env}'s state has {features:,} features, past the limit of "
                f"{MAX_FEATURES:,}. Try --observe pixels."
            )
        return numeric

    def _source(self, env: gymnasium.Env, observation: Any) -> tuple[np.ndarray, Any]:
        if self.renders:
            picture: Any = env.render()
            if np.ndim(picture) not in (2, 3):
                raise ValueError(f"render() gave {type(picture).__name__}, not a picture")
            return _numbers(picture, None), None
        ((path, space),) = self._parts.items()
        return _numbers(_pick(observation, path), space), space

    def settle(self, env: gymnasium.Env, observation: Any) -> None:
        """Learn the pictures' layout from a first observation."""
        if not self.sees_pixels:
            return
        example, space = self._source(env, observation)
        if example.size > MAX_SOURCE_VALUES:
            raise UsageError(f"{self._settings.env}'s picture is past the limit of 4096×4096.")
        layout = Layout.of(example, space)
        height, width, _ = layout.convert(example).shape
        longest = self._settings.picture_size or min(max(height, width), DEFAULT_PICTURE_SIZE)
        self._layout = replace(layout, size=fitted(height, width, longest))

    def frame(self, env: gymnasium.Env, observation: Any) -> np.ndarray:
        if self.sees_pixels:
            return self._layout.convert(self._source(env, observation)[0])
        features: list[Any] = [
            spaces.flatten(space, _numbers(_pick(observation, path), space))
            if not isinstance(space, spaces.Box)
            else _numbers(_pick(observation, path), space).ravel()
            for path, space in self._parts.items()
        ]
        return _numbers(np.concatenate(features, dtype=np.float32), None)

    def describe(self, frame_shape: tuple[int, ...]) -> str:
        if self.sees_pixels:
            source = "rendered pixels" if self.renders else "pixels"
            text = f"{frame_shape[0]}×{frame_shape[1]} {source}"
        else:
            text = f"state, as {math.prod(frame_shape)} numbers"
        if self.stack > 1:
            text += f", {self.stack} frames at once"
        if self._ignored:
            used, ignored = (", ".join(map(_name, p)) for p in (self._parts, self._ignored))
            text += f", from '{label(used)}' (ignoring '{label(ignored)}')"
        return text
