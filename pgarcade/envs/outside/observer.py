"""Choosing what the policy sees of an outside environment, and reading it at every step."""

import math
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside.parts import Path, dotted, leaves, pick
from pgarcade.envs.outside.pixels import Layout, fitted, is_picture, is_plain, is_table
from pgarcade.errors import UsageError, unknown
from pgarcade.text import label

DEFAULT_PICTURE_SIZE = 64
DEFAULT_FRAME_STACK = 2  # the fewest that show movement
MAX_FEATURES = 65_536
MAX_SOURCE_VALUES = 4096 * 4096 * 4
NUMERIC = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


def _numbers(value: Any, space: spaces.Space | None, finite: bool = True) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"the observation holds {label(repr(value))}, not numbers")
    if isinstance(space, spaces.Discrete):
        if array.size != 1 or not space.start <= array.item() < space.start + space.n:
            raise ValueError(f"the observation {label(value)} is outside {space}")
        return array.reshape(()).astype(np.int64)
    if space is not None and array.shape != space.shape:
        raise ValueError(f"the observation's shape is {array.shape}, not {space.shape}")
    return _finite(array) if finite and array.dtype.kind == "f" else array


def _finite(array: np.ndarray) -> np.ndarray:
    if np.count_nonzero(np.isfinite(array)) < array.size:  # twice as quick as .all()
        raise ValueError("the observation holds NaN or infinity")
    return array


class Observer:
    """Turns observations into frames: a picture in bytes, or a vector of floats."""

    def __init__(
        self, space: spaces.Space, settings: EnvSettings, can_render: bool, mask: Path | None
    ) -> None:
        self._settings, self._everything = settings, dict(leaves(space))
        self._offered = self._chosen(self._everything)
        self._mask_parts = [path for path in self._everything if mask and path[: len(mask)] == mask]
        pictures = {
            path: part
            for path, part in self._offered.items()
            if is_picture(part) and path not in self._mask_parts  # a board's mask looks like one
        }
        self._pictures = {} if settings.observe == "state" else pictures
        self.renders = settings.observe == "pixels" and not pictures
        if self.renders and not can_render:
            raise UsageError(
                f"{settings.env} has no picture in its observation and no 'rgb_array' render "
                "mode, so there are no pixels to learn from. Use --observe state."
            )
        self._layout = Layout(False, 0, 255)
        self._divide(choosing=not self.needs_a_look)

    @property
    def needs_a_look(self) -> bool:
        """Only bytes and switches are sure to be a picture, and to keep within their bounds."""
        return self._settings.adapt and not all(map(is_plain, self._pictures.values()))

    def _divide(self, choosing: bool = True) -> None:
        """Into a picture, the numbers that are read as a vector, and the rest."""
        settings, pictures = self._settings, self._pictures
        if choosing and len(pictures) > 1:
            keys = ", ".join(label(dotted(path)) for path in pictures)
            remedy = f"Choose one with --observation-key: {keys}."
            raise UsageError(f"{settings.env} observes several pictures. {remedy}")
        self.sees_pixels = self.renders or bool(pictures)
        others = {path: part for path, part in self._offered.items() if path not in pictures}
        both = settings.adapt and settings.observe == "auto"
        self._vectors = self._numeric(others) if both or not self.sees_pixels else {}
        parts = self._vectors.values()
        self.beside = sum(map(spaces.flatdim, parts)) if self.sees_pixels else 0
        self.stack = settings.frame_stack or (DEFAULT_FRAME_STACK if self.sees_pixels else 1)

    def _chosen(self, parts: dict[Path, spaces.Space]) -> dict[Path, spaces.Space]:
        key = self._settings.observation_key
        chosen = {p: part for p, part in parts.items() if f"{dotted(p)}.".startswith(f"{key}.")}
        if key and not chosen:
            raise unknown("observation key", key, [label(dotted(path)) for path in parts if path])
        return chosen if key else parts

    def _numeric(self, parts: dict[Path, spaces.Space]) -> dict[Path, spaces.Space]:
        numeric: dict[Path, spaces.Space] = {
            path: part for path, part in parts.items() if isinstance(part, NUMERIC)
        }
        features = sum(spaces.flatdim(part) for part in numeric.values())
        if not features and not self.sees_pixels:
            kinds = ", ".join(type(part).__name__ for part in parts.values()) or "nothing"
            raise UsageError(
                f"{self._settings.env} observes {kinds}: neither a picture nor a fixed set of "
                "numbers. If it renders, try --observe pixels."
            )
        if features > MAX_FEATURES:
            size = f"{features:,} features, past the limit of {MAX_FEATURES:,}"
            raise UsageError(f"{self._settings.env}'s state has {size}. Try --observe pixels.")
        return numeric

    def _source(self, observation: Any) -> tuple[np.ndarray, Any]:
        if self.renders:
            if np.ndim(observation) not in (2, 3):
                raise ValueError(f"render() gave {type(observation).__name__}, not a picture")
            return _numbers(observation, None), None
        ((path, space),) = self._pictures.items()
        return _numbers(pick(observation, path), space), space

    def settle(self, env: gymnasium.Env, observations: list[Any]) -> None:
        """Learn from some observations which arrays are pictures, and how they are laid out."""
        seen: dict[Path, np.ndarray] = {}
        if self.needs_a_look:
            for path, space in self._pictures.items():
                seen[path] = np.array([_numbers(pick(o, path), space) for o in observations])
            if self._settings.observe == "auto":
                self._pictures = {p: s for p, s in self._pictures.items() if not is_table(seen[p])}
            self._divide()
        if not self.sees_pixels:
            return
        example, space = self._source(env.render() if self.renders else observations[0])
        if example.size > MAX_SOURCE_VALUES:
            raise UsageError(f"{self._settings.env}'s picture is past the limit of 4096×4096.")
        layout = Layout.of(example, space, seen.get(next(iter(self._pictures), ())))
        height, width, _ = layout.convert(example).shape
        longest = self._settings.picture_size or min(max(height, width), DEFAULT_PICTURE_SIZE)
        self._layout = replace(layout, size=fitted(height, width, longest))

    def frame(self, env: gymnasium.Env, observation: Any) -> np.ndarray:
        return self.read(env.render() if self.renders else observation)

    def read(self, observation: Any) -> np.ndarray:
        if self.sees_pixels:
            return self._layout.convert(self._source(observation)[0])
        return self.vector(observation)

    def vector(self, observation: Any) -> np.ndarray:
        features: list[Any] = []
        for path, space in self._vectors.items():
            is_box = isinstance(space, spaces.Box)
            numbers = _numbers(pick(observation, path), space, finite=not is_box)
            features.append(numbers.ravel() if is_box else spaces.flatten(space, numbers))
        if len(features) == 1:
            return _finite(features[0].astype(np.float32, copy=False))
        return _finite(np.concatenate(features, dtype=np.float32))

    def describe(self, frame_shape: tuple[int, ...]) -> str:
        if self.sees_pixels:
            source = "rendered pixels" if self.renders else "pixels"
            text = f"{frame_shape[0]}×{frame_shape[1]} {source}"
        else:
            text = f"state, as {math.prod(frame_shape)} numbers"
        if self.stack > 1:
            text += f", {self.stack} frames at once"
        if self.beside:
            text += f", with {self.beside} numbers beside them"
        parts = [*self._pictures, *self._vectors]
        left = [path for path in self._everything if path not in (*parts, *self._mask_parts)]
        if left and not self.renders:
            used, ignored = (", ".join(map(dotted, paths)) for paths in (parts, left))
            text += f", from '{label(used)}' (ignoring '{label(ignored)}')"
        return text
