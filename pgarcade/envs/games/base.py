"""What the built-in games share. A game writes its rules, `restart`, `advance` and `draw`.

A game plays many copies at once. Its state is arrays, whose first axis is the copy, and `which`
is always an array of the copies' indices.
"""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.games.rules import Rules

SIZE = 16  # pixels on each side of the screen
NOTHING_TO_GAIN = 1e-9  # between two scores that differ only by rounding
STAY = 1  # of the three actions that `slide` takes
PADDLE_REACH = 1  # pixels on each side of a paddle's middle
PADDLE = np.array([[-1], [0], [1]])  # its pixels, from its middle

# The constants of SplitMix64, a small generator of random numbers.
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


def colour(red: int, green: int, blue: int) -> np.ndarray:
    return np.array([red, green, blue], dtype=np.uint8)


BLACK = colour(0, 0, 0)
PLAYER = colour(40, 170, 255)
BALL = colour(255, 255, 255)
TRAIL = colour(150, 60, 170)
PRIZE = colour(255, 190, 0)
DANGER = colour(235, 50, 60)


def describe(
    *,
    name: str,
    description: str,
    actions: tuple[str, ...],
    random_return: float,
    goal: float,
    budget: int,
    typical_steps: int,
    fps: float,
    endless: bool = False,
    version: int = 1,  # raise it when the game plays differently with its default rules
    solvable: bool = False,
    paintable: bool = False,
    continuous: bool = False,  # each of `actions` is then a number from −1 to 1
) -> EnvInfo:
    action_values = tuple(range(len(actions)))
    bounds: tuple[tuple[float, float], ...] = ()
    if continuous:
        action_values = ()
        bounds = tuple((-1.0, 1.0) for _ in actions)
    return EnvInfo(
        name=name,
        title=name.title(),
        family="builtin",
        actions=actions,
        action_values=action_values,
        bounds=bounds,
        shape=(SIZE, SIZE, 3),
        gymnasium_id=f"pgarcade/{name.title()}-v{version - 1}",
        description=description,
        sees="16×16 pixels",
        endless=endless,
        random_return=random_return,
        goal=goal,
        budget=budget,
        typical_steps=typical_steps,
        measured=True,
        fps=fps,
        version=version,
        restorable=True,
        solvable=solvable,
        paintable=paintable,
        cheap=True,
        builtin=True,
    )


def between_random_and_best(
    random_return: float, best: float, share: float
) -> tuple[float, float | None]:
    """Return random play's score, and a goal at this share of the way from it to the best."""
    if best - random_return < NOTHING_TO_GAIN:
        return random_return, None
    return random_return, random_return + share * (best - random_return)


class Outcome(NamedTuple):
    """What one step came to, in each copy."""

    rewards: np.ndarray
    terminated: np.ndarray
    timed_out: np.ndarray


class Game(BatchEnv):
    """Every array attribute is state, and a checkpoint saves it under the attribute's name."""

    default_rules: ClassVar[Rules]
    # The least and the most that each array holds between steps. A saved game is held to these,
    # because a game indexes by its state without checking it.
    state_ranges: ClassVar[dict[str, tuple[float, float]]]

    def __init__(self, copies: int, rules: Rules | None = None) -> None:
        self.copies = copies
        self.rules = rules or self.default_rules
        self.every = np.arange(copies)
        self.streams = np.zeros(copies, dtype=np.uint64)  # each copy's random state

    @abstractmethod
    def restart(self, which: np.ndarray) -> None:
        """Begin a new episode in these copies."""

    @abstractmethod
    def advance(self, actions: np.ndarray) -> Outcome:
        """Play one step of every copy, by `self.rules`."""

    @abstractmethod
    def draw(self, screen: np.ndarray) -> None:
        """Paint every copy onto a black screen of [copy, row, column, colour]."""

    @classmethod
    def random_and_goal(cls, rules: Any) -> tuple[float | None, float | None]:
        """The score of random play, and the goal. Most games know them only for their defaults."""
        if rules == cls.default_rules:
            return cls.info.random_return, cls.info.goal
        return None, None

    def unscored(self) -> np.ndarray | None:
        """The copies whose episodes are only for practice, if the game has any such."""
        return None

    def change_rules(self, changes: Mapping[str, object]) -> None:
        """Play by these rules from the next step on. The other rules, and the episodes, go on."""
        self.rules = self.rules.changed(changes)

    def integers(self) -> np.ndarray:
        """A new array of state, with 0 for each copy."""
        return np.zeros(self.copies, dtype=np.int64)

    def never(self) -> np.ndarray:
        """False for each copy."""
        return np.zeros(self.copies, dtype=bool)

    def random(self, which: np.ndarray) -> np.ndarray:
        """One number in [0, 1) for each of these copies, from the copy's own SplitMix64 stream.

        So a copy plays the same alone as in any batch, and its whole state is plain arrays.
        """
        bits = self.streams[which] + _INCREMENT
        self.streams[which] = bits
        bits = (bits ^ (bits >> 30)) * _FIRST_MULTIPLIER
        bits = (bits ^ (bits >> 27)) * _SECOND_MULTIPLIER
        top_53_bits = bits >> 11  # as many as a float holds
        return top_53_bits * 2.0**-53

    def choose(self, which: np.ndarray, options: int | np.ndarray) -> np.ndarray:
        """A random whole number from 0 to `options` − 1, for each of these copies."""
        return (self.random(which) * options).astype(np.int64)

    def pictures(self) -> np.ndarray:
        screen = np.zeros((self.copies, SIZE, SIZE, 3), dtype=np.uint8)
        self.draw(screen)
        return screen

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        if seed is not None:
            groups = (self.every // group).astype(np.uint64)
            self.streams[:] = groups + np.uint64(seed % 2**64)
        self.restart(self.every)
        return self.pictures()

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        rewards, terminated, timed_out = self.advance(actions)
        truncated = timed_out & ~terminated

        unscored = self.unscored()
        final_observations = None
        if np.count_nonzero(truncated):
            final_observations = self.pictures()[truncated]
        ended = indices(terminated | truncated)
        if len(ended):
            self.restart(ended)
        return Transition(
            observations=self.pictures(),
            rewards=rewards,
            terminated=terminated,
            truncated=truncated,
            final_observations=final_observations,
            unscored=unscored,
        )

    def state(self) -> dict[str, np.ndarray]:
        return {
            name: value.copy()
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray) and name != "every"
        }

    def restore(self, state: dict[str, np.ndarray]) -> np.ndarray:
        for name in self.state():
            array = getattr(self, name)
            array[...] = state[name]
        return self.pictures()


def indices(flags: np.ndarray) -> np.ndarray:
    """The copies whose flag is true. This is np.flatnonzero, but quicker."""
    return flags.nonzero()[0]


def clamp(values: np.ndarray, lowest: int, highest: int) -> np.ndarray:
    """This is np.clip, but quicker on small arrays."""
    return np.minimum(np.maximum(values, lowest), highest)


def slide(position: np.ndarray, actions: np.ndarray, lowest: int, highest: int) -> np.ndarray:
    """Move one cell back, stay or move one cell on, for actions 0, 1 and 2."""
    return clamp(position + actions - STAY, lowest, highest)


def enlarge(cells: np.ndarray, palette: np.ndarray, screen: np.ndarray) -> None:
    """Paint an 8×8 board of palette indices, with 2×2 pixels to a cell."""
    copies = len(cells)
    rows = SIZE // 2
    two_pixels_wide = np.concatenate([palette, palette], axis=1)
    lines = two_pixels_wide.take(cells, axis=0).reshape(copies, rows, 1, -1)
    pairs_of_lines = screen.reshape(copies, rows, 2, -1)
    pairs_of_lines[:] = lines
