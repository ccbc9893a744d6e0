"""Reading observations from an environment that somebody else is stepping."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, cast

import numpy as np
from gymnasium import spaces

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import open_env
from pgarcade.envs.observations import push_frame, seen
from pgarcade.envs.outside import masks
from pgarcade.envs.outside.actions import translator
from pgarcade.envs.outside.adapter import Adapter
from pgarcade.envs.outside.atari_screens import AtariScreens, is_one_screen
from pgarcade.envs.outside.minigrid_tiles import sees_tiles, with_tiles
from pgarcade.envs.outside.parts import Observation, Path, leaves, pick
from pgarcade.envs.outside.survey import Survey
from pgarcade.envs.single import SingleGame
from pgarcade.errors import UsageError
from pgarcade.text import label

if TYPE_CHECKING:  # it needs the extra
    from pgarcade.envs.outside.atari import Atari


class Preprocessor:
    """Treats observations as training did: the same parts, size, range and stack."""

    action_space: spaces.Space

    def __init__(self, settings: EnvSettings) -> None:
        with contextlib.closing(open_env(settings, copies=1)) as env:
            self.info = env.info
        # Unless the environment says otherwise, an observation is already a frame.
        self._space: spaces.Space = spaces.Box(0, 255, self.info.shape, np.uint8)
        self._read_frame: Callable[[Observation], np.ndarray] = np.asarray
        self._read_vector: Callable[[Observation], np.ndarray] = np.asarray
        self.mask_entry: Path | None = None
        self.atari: AtariScreens | None = None

        if isinstance(env, Adapter):
            self._follow_survey(env.found)
        elif self.info.builtin:
            self.action_space = SingleGame(self.info.name).action_space
        else:
            atari = cast("Atari", env)
            self.atari = AtariScreens(self.info, atari.rules.steps_per_action, atari.playfield)
            self.action_space = spaces.Discrete(len(self.info.actions))
        self.translate = translator(self.info, self.action_space)

    def _follow_survey(self, found: Survey) -> None:
        observer = found.observer
        self.action_space = found.action_space
        self._space = found.observation_space
        self._read_frame = observer.read
        self._read_vector = observer.vector
        if not observer.renders:
            self.mask_entry = found.mask_entry
        if sees_tiles(found.spec, found.settings):
            self._read_frame = lambda observation: observer.read(with_tiles(observation))
        elif observer.renders:  # we are handed renderings, and only their number of axes matters
            self._space = spaces.Box(0, 255, (1, 1, 3), np.uint8)

    def rows(self, observation: Observation) -> list[Observation] | None:
        """Each of a batch, or None if this is one observation."""
        with self.explaining():
            path, space = next(leaves(self._space))
            first_part = pick(observation, path)
            if self._is_single(first_part, space):
                return None
            return [_row(self._space, observation, index) for index in range(len(first_part))]

    def _is_single(self, part: Observation, space: spaces.Space) -> bool:
        if self.atari:
            return is_one_screen(part)
        axes_of_one = len(space.shape or ())
        return np.ndim(part) <= axes_of_one

    def fill(self, batch: np.ndarray, copy: int, observation: Observation, is_first: bool) -> None:
        """Push a new frame onto one copy's stack, or at an episode's start, fill it."""
        info = self.info
        with self.explaining():
            frame = self._read_frame(observation)
            stacked_shape = (*frame.shape[:-1], frame.shape[-1] * info.frames)
            if stacked_shape != info.shape:
                raise ValueError(f"its shape is {frame.shape}")
            push_frame(seen(batch)[copy], frame, is_first)
            if info.beside:
                batch["vector"][copy] = self._read_vector(observation)
            if info.masked:
                batch["legal"][copy] = self._legal(observation)

    def _legal(self, observation: Observation) -> np.ndarray:
        """What the observation itself allows."""
        actions = len(self.info.actions)
        if self.mask_entry is not None:
            legal = masks.flags(pick(observation, self.mask_entry), self.action_space, actions)
            # A vector environment asks for an action even after an episode's end, and ignores it.
            if legal.any():
                return legal
        return np.ones(actions, dtype=bool)

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a failure to read an observation into an error that says what is needed."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            wanted = "what its render() gives" if self.info.rendered else "its own observation"
            raise UsageError(
                f"This policy plays {self.info.title}, and needs {wanted}, or a batch of them, "
                f"with no wrapper's changes: {label(error, 200)}."
            ) from error


def _row(space: spaces.Space, batch: Observation, index: int) -> Observation:
    """One observation of a batch.

    Only the space can tell a tuple of parts from a tuple that is a batch, as of rendered frames.
    """
    if isinstance(space, spaces.Dict):
        return {key: _row(part, batch[key], index) for key, part in space.items() if key in batch}
    if isinstance(space, spaces.Tuple):
        return tuple(_row(part, each, index) for part, each in zip(space, batch, strict=True))
    return batch[index]
