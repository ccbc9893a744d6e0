"""What ALE's vector environment does for the policy, done again for screens that come singly.

It presses FIRE after a reset, holds each action for several frames, takes the brighter of the last
two, and pushes that, grey and shrunk, onto a stack that starts black. `Atari` may then cut out the
playfield, and light its lamps.
"""

import functools
from dataclasses import dataclass, replace

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.observations import push_frame
from pgarcade.envs.outside.atari_playfield import SCREEN_WIDTH, Lamps, Playfield
from pgarcade.envs.outside.parts import Observation

LUMA = np.array([0.2989, 0.587, 0.114])  # how much red, green and blue count towards grey


@dataclass(frozen=True)
class Hold:
    """The action that one copy is in the middle of."""

    action: int
    steps_left: int  # before the policy chooses again
    last_screen: np.ndarray | None = None  # grey
    is_chosen: bool = True  # by the policy, unlike the FIRE that starts a game


class AtariScreens:
    def __init__(self, info: EnvInfo, steps_per_action: int, playfield: Playfield | None) -> None:
        self.steps_per_action = steps_per_action
        self.playfield = playfield
        self._lamps = Lamps(info.actions, size=info.shape[0])
        self._fire: int | None = None
        if "fire" in info.actions:
            self._fire = info.actions.index("fire")

    def see(self, stack: np.ndarray, screen: Observation, hold: Hold | None) -> Hold | None:
        """The action that carries on, or None once `stack` is ready for the policy to choose.

        At an episode's start there is no `hold`.
        """
        grey = _grey(screen)
        if hold is None:
            stack[:] = 0
            if self._fire is not None:
                return Hold(self._fire, steps_left=1, is_chosen=False)
        elif hold.steps_left > 1:
            return replace(hold, steps_left=hold.steps_left - 1, last_screen=grey)
        elif hold.last_screen is not None:
            grey = np.maximum(grey, hold.last_screen)  # some sprites show in every other frame

        push_frame(stack, self._frame(grey, hold, size=len(stack)), is_first=False)
        return None

    def _frame(self, grey: np.ndarray, hold: Hold | None, size: int) -> np.ndarray:
        """[row, column, 1]."""
        if not self.playfield:
            return _shrunk(grey, size, size)[..., None]
        screen = _shrunk(grey, self.playfield.screen_height, size)
        frame = screen[self.playfield.rows, :, None]
        if hold and hold.is_chosen:
            self._lamps.light(frame[None], actions=np.array([[hold.action]]))
        return frame

    def begin(self, action: int, screen: Observation) -> Hold:
        """A screen that has been resized comes from the usual wrappers, which skip frames too."""
        height, width = np.shape(screen)[:2]
        is_from_console = width == SCREEN_WIDTH and height > width
        if is_from_console:
            return Hold(action, steps_left=self.steps_per_action)
        return Hold(action, steps_left=1)


def is_one_screen(screens: Observation) -> bool:
    """Grey screens come with or without an axis for their one plane."""
    shape = np.shape(screens)
    return len(shape) == 2 or (len(shape) == 3 and shape[-1] in (1, 3))


def _grey(screen: Observation) -> np.ndarray:
    if not is_one_screen(screen):
        raise ValueError(f"its shape is {np.shape(screen)}")
    planes = np.atleast_3d(screen)
    if planes.shape[-1] == 1:
        return planes[..., 0].astype(np.uint8)
    return np.rint(np.einsum("yxc,c->yx", planes, LUMA)).astype(np.uint8)


def _shrunk(grey: np.ndarray, height: int, width: int) -> np.ndarray:
    """Each new pixel is the mean of the area that it covers. Pillow counts only whole pixels."""
    # Not @, whose threads would fight torch's for the cores.
    old_height, old_width = grey.shape
    shorter = np.einsum("Yy,yx->Yx", _shares(old_height, height), grey.astype(float))
    means = np.einsum("Xx,Yx->YX", _shares(old_width, width), shorter)
    return np.rint(means).astype(np.uint8)


@functools.cache
def _shares(old: int, new: int) -> np.ndarray:
    """[new pixel, old pixel]: how much of the first the second makes up, along one side."""
    new_edges = np.linspace(0, old, new + 1)[:, None]
    new_starts = new_edges[:-1]
    new_ends = new_edges[1:]
    old_starts = np.arange(old)
    old_ends = old_starts + 1
    overlaps = np.minimum(new_ends, old_ends) - np.maximum(new_starts, old_starts)
    return overlaps.clip(min=0) * new / old
