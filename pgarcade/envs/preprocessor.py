"""Reading observations from an environment that somebody else is stepping."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from gymnasium import spaces

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import open_env
from pgarcade.envs.observations import push_frame, seen
from pgarcade.envs.outside import instance, masks
from pgarcade.envs.outside.actions import translator
from pgarcade.envs.outside.adapter import Adapter
from pgarcade.envs.outside.atari_screens import AtariScreens, is_one_screen
from pgarcade.envs.outside.parts import Path, leaves, pick
from pgarcade.envs.single import SingleGame
from pgarcade.errors import UsageError
from pgarcade.text import label

if TYPE_CHECKING:  # it needs the extra
    from pgarcade.envs.outside.atari import Atari


class Preprocessor:
    """Treats them as training did: the same parts, size, range and stack."""

    def __init__(self, settings: EnvSettings) -> None:
        with contextlib.closing(open_env(settings, copies=1)) as env:
            self.info = info = env.info
        self._vector: Callable[[Any], np.ndarray] = np.asarray
        self._space: spaces.Space = spaces.Box(0, 255, info.shape, np.uint8)
        self._frame: Callable[[Any], np.ndarray] = np.asarray
        actions: spaces.Space = spaces.Discrete(len(info.actions))
        self.mask_entry: Path | None = None
        self.atari: AtariScreens | None = None
        if isinstance(env, Adapter):
            found, observer = env.found, env.found.observer
            self._space, actions = found.observation_space, found.action_space
            self._frame, self._vector = observer.read, observer.vector
            if not observer.renders:
                self.mask_entry = found.mask_entry
            if instance.sees_tiles(found.spec, found.settings):
                self._frame = lambda given: observer.read(instance.with_tiles(given))
            elif observer.renders:
                self._space = spaces.Box(0, 255, (1, 1, 3), np.uint8)
        elif info.builtin:
            actions = SingleGame(info.name).action_space
        else:
            self.atari = AtariScreens(info, cast("Atari", env).rules.steps_per_action)
        self.action_space, self.translate = actions, translator(info, actions)

    def rows(self, observation: Any) -> list[Any] | None:
        """Each of a batch, or None if this is one observation."""
        with self.explaining():
            space, part = _first_part(self._space, observation)
            is_one = is_one_screen(part) if self.atari else np.ndim(part) <= len(space.shape or ())
            if is_one:
                return None
            return [_row(self._space, observation, index) for index in range(len(part))]

    def fill(self, batch: np.ndarray, copy: int, observation: Any, is_first: bool) -> None:
        """Push a new frame onto one copy's stack, or at an episode's start, fill it."""
        info = self.info
        with self.explaining():
            frame = self._frame(observation)
            planes = frame.shape[-1]
            if (*frame.shape[:-1], planes * info.frames) != info.shape:
                raise ValueError(f"its shape is {frame.shape}")
            push_frame(seen(batch)[copy], frame, is_first)
            if info.beside:
                batch["vector"][copy] = self._vector(observation)
            if info.masked:
                batch["legal"][copy] = self._legal(observation)

    def _legal(self, observation: Any) -> np.ndarray:
        """What the observation itself allows."""
        everything = np.ones(len(self.info.actions), dtype=bool)
        if self.mask_entry is None:
            return everything
        legal = masks.flags(pick(observation, self.mask_entry), self.action_space, len(everything))
        # A vector environment asks for an action even after an episode's end, and ignores it.
        return legal if legal.any() else everything

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            wanted = "what its render() gives" if self.info.rendered else "its own observation"
            raise UsageError(
                f"This policy plays {self.info.title}, and needs {wanted}, or a batch of them, "
                f"with no wrapper's changes: {label(error, 200)}."
            ) from error


def _first_part(space: spaces.Space, observation: Any) -> tuple[spaces.Space, Any]:
    path, part = next(leaves(space))
    return part, pick(observation, path)


def _row(space: spaces.Space, batch: Any, index: int) -> Any:
    """The space says which tuples are parts. Others are batches, as of texts or rendered frames."""
    if isinstance(space, spaces.Dict):
        return {key: _row(part, batch[key], index) for key, part in space.items() if key in batch}
    if isinstance(space, spaces.Tuple):
        return tuple(_row(part, each, index) for part, each in zip(space, batch, strict=True))
    return batch[index]
