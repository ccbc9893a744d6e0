"""The interface that the trainer sees: many copies of one environment, stepped together."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pgarcade.data.settings.env_info import EnvInfo


class Transition(NamedTuple):
    """One step of every copy. A copy whose episode ended has already begun its next."""

    observations: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    final_observations: np.ndarray | None  # the last observation of each truncated copy, in order
    unscored: np.ndarray | None = None  # the copies whose episodes do not count in the score


class BatchEnv(ABC):
    """Each array that it takes or gives has one row for each copy."""

    info: EnvInfo
    copies: int

    @abstractmethod
    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        """Begin new episodes, and return their first observations.

        Copy i is seeded with `seed + i // group`, so each group of neighbours starts alike. With no
        seed, each copy's random stream carries on.
        """

    @abstractmethod
    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        """Play the policy's choices. Ignore the results of any copy that is not `active`."""

    def change_rules(self, changes: Mapping[str, object]) -> None:  # noqa: B027 - few have rules
        """Play by these rules from the next step on."""

    def view(self, observations: np.ndarray) -> np.ndarray:
        """Observations as RGB pictures: what the policy sees."""
        return observations

    def own_pictures(self, most: int) -> list[np.ndarray]:
        """The environment's own pictures of its first copies, if it is being watched."""
        return []

    def state(self) -> dict[str, np.ndarray]:
        """The arrays that `restore` needs to carry on exactly. Empty if that cannot be done."""
        return {}

    def restore(self, state: dict[str, np.ndarray]) -> np.ndarray:
        """Go back to a `state`, and return its observations."""
        return self.reset()

    def close(self) -> None:  # noqa: B027 - most have nothing to release
        pass
