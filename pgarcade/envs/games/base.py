"""What the built-in games share. A game writes `restart`, `advance` and `draw`."""

from abc import abstractmethod

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.batch import BatchEnv, Transition

SIZE = 16


def colour(red: int, green: int, blue: int) -> np.ndarray:
    return np.array([red, green, blue], dtype=np.uint8)


PLAYER = colour(40, 170, 255)
BALL = colour(255, 255, 255)
TRAIL = colour(150, 60, 170)
PRIZE = colour(255, 190, 0)
DANGER = colour(235, 50, 60)


def describe(
    name: str,
    description: str,
    actions: tuple[str, ...],
    *,
    random_return: float,
    goal: float,
    budget: int,
    typical_steps: int,
    fps: float,
    endless: bool = False,
    rules: int = 1,
    solvable: bool = False,
    continuous: bool = False,  # each of `actions` is then a number from −1 to 1
) -> EnvInfo:
    return EnvInfo(
        name=name,
        title=name.title(),
        family="builtin",
        actions=actions,
        action_values=() if continuous else tuple(range(len(actions))),
        bounds=((-1.0, 1.0),) * len(actions) if continuous else (),
        shape=(SIZE, SIZE, 3),
        gymnasium_id=f"pgarcade/{name.title()}-v{rules - 1}",
        description=description,
        sees="16×16 pixels",
        endless=endless,
        random_return=random_return,
        goal=goal,
        budget=budget,
        typical_steps=typical_steps,
        measured=True,
        fps=fps,
        rules=rules,
        restorable=True,
        solvable=solvable,
        cheap=True,
        builtin=True,
    )


class Game(BatchEnv):
    """Every array attribute is state, with one entry for each copy."""

    def __init__(self, copies: int) -> None:
        self.copies = copies
        self.every = np.arange(copies)
        self.streams = np.zeros(copies, dtype=np.uint64)

    @abstractmethod
    def restart(self, which: np.ndarray) -> None:
        """Begin a new episode in the copies with these indices."""

    @abstractmethod
    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Play one step. Returns rewards, terminated and timed out."""

    @abstractmethod
    def draw(self, screen: np.ndarray) -> None:
        """Paint every copy onto a black screen of [copy, row, column, colour]."""

    def integers(self) -> np.ndarray:
        return np.zeros(self.copies, dtype=np.int64)

    def random(self, which: np.ndarray) -> np.ndarray:
        """One number in [0, 1) for each of these copies, from the copy's own SplitMix64 stream.

        So a copy plays the same alone as in any batch, and its whole state is plain arrays.
        """
        self.streams[which] = bits = self.streams[which] + np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
        return (bits >> 11) * 2.0**-53

    def choose(self, which: np.ndarray, options: int | np.ndarray) -> np.ndarray:
        return (self.random(which) * options).astype(np.int64)

    def pictures(self) -> np.ndarray:
        screen = np.zeros((self.copies, SIZE, SIZE, 3), dtype=np.uint8)
        self.draw(screen)
        return screen

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        if seed is not None:
            self.streams[:] = (self.every // group).astype(np.uint64) + np.uint64(seed % 2**64)
        self.restart(self.every)
        return self.pictures()

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        rewards, terminated, timed_out = self.advance(actions)
        truncated = timed_out & ~terminated
        final = self.pictures()[truncated] if np.count_nonzero(truncated) else None
        (ended,) = (terminated | truncated).nonzero()
        if len(ended):
            self.restart(ended)
        return Transition(self.pictures(), rewards, terminated, truncated, final)

    def state(self) -> dict[str, np.ndarray]:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return {name: array.copy() for name, array in arrays.items() if name != "every"}

    def restore(self, state: dict[str, np.ndarray]) -> np.ndarray:
        for name in self.state():
            getattr(self, name)[...] = state[name]
        return self.pictures()


def slide(position: np.ndarray, actions: np.ndarray, lowest: int, highest: int) -> np.ndarray:
    """Move one cell back, stay or move one cell on, for actions 0, 1 and 2."""
    return np.minimum(np.maximum(position + actions - 1, lowest), highest)


def enlarge(cells: np.ndarray, palette: np.ndarray, screen: np.ndarray) -> None:
    """Paint an 8×8 board of palette indices, with 2×2 pixels to a cell."""
    pairs = np.concatenate([palette, palette], axis=1).take(cells, axis=0)
    screen.reshape(len(cells), SIZE // 2, 2, -1)[:] = pairs.reshape(len(cells), SIZE // 2, 1, -1)
