"""The interface that the trainer sees: many copies of one environment, stepped together."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

SCORING_STEPS = 100  # a game with no end counts this many steps as an episode, for scoring only


@dataclass(frozen=True)
class EnvInfo:
    """What there is to know about an environment before playing it."""

    name: str
    title: str
    kind: str  # builtin, atari, picture or state
    actions: tuple[str, ...]
    action_values: tuple[Any, ...]  # what the environment receives for each action
    shape: tuple[int, ...]  # the network's input: height, width, planes; or (features,)
    gymnasium_id: str = ""
    description: str = ""
    sees: str = "pixels"  # what the policy is given, in words
    has_own_picture: bool = False  # the environment can draw more than the policy sees
    endless: bool = False
    random_return: float | None = None
    goal: float | None = None
    budget: int = 1_000_000  # steps within which the goal should fall
    typical_steps: int = 100_000  # steps in which it usually does: this sets the pace
    measured: bool = False  # typical_steps is known, not a guess
    fps: float = 30.0  # a watchable number of steps a second
    rules: int = 0  # a built-in game's rule version


class Transition(NamedTuple):
    """One step of every copy. A copy whose episode ended has already begun its next."""

    observations: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    final_observations: np.ndarray | None  # the last observation of each truncated copy, in order


class BatchEnv(ABC):
    info: EnvInfo
    copies: int

    @abstractmethod
    def reset(self, seed: int | None = None) -> np.ndarray:
        """Begin new episodes. Copy i takes `seed + i`; with no seed, each stream carries on."""

    @abstractmethod
    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        """Step by action index. What it returns for a copy that is not `active` means nothing."""

    def view(self, observations: np.ndarray) -> np.ndarray:
        """Observations as RGB pictures: what the policy sees."""
        return observations

    def own_picture(self) -> np.ndarray | None:
        """The environment's own picture of copy 0 as it stands, if it is being watched."""
        return None

    def state(self) -> dict[str, np.ndarray]:
        """All that carrying on exactly needs. Empty where that cannot be had."""
        return {}

    def restore(self, state: dict[str, np.ndarray]) -> np.ndarray:
        """Go back to a `state`, and return its observations."""
        return self.reset()

    def close(self) -> None:  # noqa: B027 - most have nothing to release
        pass
