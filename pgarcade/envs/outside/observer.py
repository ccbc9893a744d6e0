"""Choosing what the policy sees of an outside environment, and reading it at every step."""

import math
from collections.abc import Iterable
from dataclasses import replace

import gymnasium
import numpy as np
from gymnasium import spaces

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside.parts import (
    Observation,
    Parts,
    Path,
    dotted,
    holds_numbers,
    leaves,
    pick,
)
from pgarcade.envs.outside.pixels import Layout, fitted, is_picture, is_plain, is_table
from pgarcade.errors import UsageError, unknown
from pgarcade.text import label

DEFAULT_PICTURE_SIZE = 64
DEFAULT_FRAME_STACK = 2  # the fewest that show movement
MAX_FEATURES = 65_536
MAX_SOURCE_VALUES = 4096 * 4096 * 4
NUMERIC = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


class Observer:
    """Turns observations into frames: a picture in bytes, or a vector of floats.

    It first chooses by what the space declares. `settle` then corrects that by real observations.
    """

    sees_pixels: bool
    beside: int  # numbers that the policy reads beside a picture
    stack: int  # frames in one observation

    def __init__(
        self, space: spaces.Space, settings: EnvSettings, can_render: bool, mask: Path | None
    ) -> None:
        self._settings = settings
        self._all_parts = dict(leaves(space))
        self._offered = _under_key(self._all_parts, settings.observation_key)
        self._mask_paths: list[Path] = []
        if mask:
            self._mask_paths = [path for path in self._all_parts if path[: len(mask)] == mask]
        self._pictures = self._find_pictures()

        self.renders = settings.observe == "pixels" and not self._pictures
        if self.renders and not can_render:
            raise UsageError(
                f"{settings.env} has no picture in its observation and no 'rgb_array' render "
                "mode, so there are no pixels to learn from. Use --observe state."
            )
        self._layout = Layout(channels_first=False, low=0, high=255)
        if not self.needs_a_look:  # a look may show that some are tables
            self._refuse_several_pictures()
        self._choose_vectors()

    def _find_pictures(self) -> Parts:
        if self._settings.observe == "state":
            return {}
        return {
            path: part
            for path, part in self._offered.items()
            if is_picture(part) and path not in self._mask_paths  # a board's mask looks like one
        }

    @property
    def needs_a_look(self) -> bool:
        """Only bytes and switches are sure to be a picture, and to keep within their bounds."""
        all_are_plain = all(is_plain(part) for part in self._pictures.values())
        return self._settings.adapt and not all_are_plain

    def _refuse_several_pictures(self) -> None:
        if len(self._pictures) > 1:
            keys = ", ".join(label(dotted(path)) for path in self._pictures)
            remedy = f"Choose one with --observation-key: {keys}."
            raise UsageError(f"{self._settings.env} observes several pictures. {remedy}")

    def _choose_vectors(self) -> None:
        """Choose the parts that are read as numbers: beside the picture, or in place of one."""
        settings = self._settings
        self.sees_pixels = self.renders or bool(self._pictures)
        reads_both = settings.adapt and settings.observe == "auto"
        self._vectors: Parts = {}
        if reads_both or not self.sees_pixels:
            self._vectors = self._numeric_parts()

        if self.sees_pixels:
            self.beside = _features(self._vectors)
            self.stack = settings.frame_stack or DEFAULT_FRAME_STACK
        else:
            self.beside = 0
            self.stack = settings.frame_stack or 1

    def _numeric_parts(self) -> Parts:
        others = {path: part for path, part in self._offered.items() if path not in self._pictures}
        numeric: Parts = {path: part for path, part in others.items() if isinstance(part, NUMERIC)}
        features = _features(numeric)
        if not features and not self.sees_pixels:
            kinds = ", ".join(type(part).__name__ for part in others.values())
            raise UsageError(
                f"{self._settings.env} observes {kinds or 'nothing'}: neither a picture nor a "
                "fixed set of numbers. If it renders, try --observe pixels."
            )
        if features > MAX_FEATURES:
            size = f"{features:,} features, past the limit of {MAX_FEATURES:,}"
            raise UsageError(f"{self._settings.env}'s state has {size}. Try --observe pixels.")
        return numeric

    def settle(self, env: gymnasium.Env, observations: list[Observation]) -> None:
        """Learn from some observations which arrays are pictures, and how they are laid out."""
        samples: dict[Path, np.ndarray] = {}
        if self.needs_a_look:
            for path, space in self._pictures.items():
                arrays = [_finite(_numbers(pick(each, path), space)) for each in observations]
                samples[path] = np.array(arrays)
            if self._settings.observe == "auto":
                for path, sample in samples.items():
                    if is_table(sample):
                        del self._pictures[path]
            self._refuse_several_pictures()
            self._choose_vectors()

        if self.renders:
            self._choose_layout(self._picture_in(env.render()), space=None, sample=None)
        elif self.sees_pixels:
            ((path, space),) = self._pictures.items()
            example = self._picture_in(observations[0])
            self._choose_layout(example, space=space, sample=samples.get(path))

    def _choose_layout(
        self, example: np.ndarray, space: spaces.Space | None, sample: np.ndarray | None
    ) -> None:
        if example.size > MAX_SOURCE_VALUES:
            raise UsageError(f"{self._settings.env}'s picture is past the limit of 4096×4096.")
        layout = Layout.of(example, space, sample)
        height, width, _ = layout.convert(example).shape
        usual_longest = min(max(height, width), DEFAULT_PICTURE_SIZE)
        longest = self._settings.picture_size or usual_longest
        self._layout = replace(layout, size=fitted(height, width, longest))

    def frame(self, env: gymnasium.Env, observation: Observation) -> np.ndarray:
        if self.renders:
            return self.read(env.render())
        return self.read(observation)

    def read(self, observation: Observation) -> np.ndarray:
        """The frame in an observation or, if the policy sees renderings, in a rendering."""
        if self.sees_pixels:
            return self._layout.convert(self._picture_in(observation))
        return self.vector(observation)

    def _picture_in(self, observation: Observation) -> np.ndarray:
        if self.renders:
            if np.ndim(observation) not in (2, 3):
                raise ValueError(f"render() gave {type(observation).__name__}, not a picture")
            return _finite(_numbers(observation, space=None))
        ((path, space),) = self._pictures.items()
        return _finite(_numbers(pick(observation, path), space))

    def vector(self, observation: Observation) -> np.ndarray:
        """The numeric parts, end to end. A discrete part is one-hot."""
        pieces = []
        for path, space in self._vectors.items():
            numbers = _numbers(pick(observation, path), space)
            if isinstance(space, spaces.Box):
                pieces.append(numbers.ravel())
            else:
                pieces.append(np.asarray(spaces.flatten(space, _finite(numbers))))
        if len(pieces) == 1:  # the usual case needs no copy
            return _finite(pieces[0].astype(np.float32, copy=False))
        return _finite(np.concatenate(pieces, dtype=np.float32))

    def describe(self, frame_shape: tuple[int, ...]) -> str:
        """What the policy sees, in words."""
        if self.renders:
            text = f"{frame_shape[0]}×{frame_shape[1]} rendered pixels"
        elif self.sees_pixels:
            text = f"{frame_shape[0]}×{frame_shape[1]} pixels"
        else:
            text = f"state, as {math.prod(frame_shape)} numbers"
        if self.stack > 1:
            text += f", {self.stack} frames at once"
        if self.beside:
            text += f", with {self.beside} numbers beside them"

        used = [*self._pictures, *self._vectors]
        ignored = [path for path in self._all_parts if path not in used + self._mask_paths]
        if ignored and not self.renders:
            text += f", from '{_listed(used)}' (ignoring '{_listed(ignored)}')"
        return text


def _under_key(parts: Parts, key: str) -> Parts:
    """The parts that --observation-key names, or all of them. "a" names "a.b", but not "ab"."""
    if not key:
        return parts
    chosen = {
        path: part
        for path, part in parts.items()
        if dotted(path) == key or dotted(path).startswith(f"{key}.")
    }
    if not chosen:
        raise unknown("observation key", key, [label(dotted(path)) for path in parts if path])
    return chosen


def _features(parts: Parts) -> int:
    return sum(spaces.flatdim(part) for part in parts.values())


def _listed(paths: Iterable[Path]) -> str:
    return label(", ".join(dotted(path) for path in paths))


def _numbers(value: Observation, space: spaces.Space | None) -> np.ndarray:
    """The value as an array, if it is numbers that fit the space."""
    array = np.asarray(value)
    if not holds_numbers(array):
        raise ValueError(f"the observation holds {label(repr(value))}, not numbers")
    if isinstance(space, spaces.Discrete):
        if array.size != 1 or not space.start <= array.item() < space.start + space.n:
            raise ValueError(f"the observation {label(value)} is outside {space}")
        return array.reshape(()).astype(np.int64)
    if space is not None and array.shape != space.shape:
        raise ValueError(f"the observation's shape is {array.shape}, not {space.shape}")
    return array


def _finite(array: np.ndarray) -> np.ndarray:
    is_floats = array.dtype.kind == "f"
    if is_floats and np.count_nonzero(np.isfinite(array)) < array.size:  # quicker than .all()
        raise ValueError("the observation holds NaN or infinity")
    return array
