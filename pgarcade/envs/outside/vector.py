"""Stepping every copy in one call, through an environment's own vector form."""

from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.batch import Transition
from pgarcade.envs.outside.copies import Copies
from pgarcade.envs.outside.survey import Survey

# A vector form spends a step on each reset, and cannot seed one copy alone. Gymnasium's classic
# control keeps its whole state in one array, so there a copy can be reset at once, by its own seed.
OPEN_STATE = "gymnasium.envs.classic_control"


def has_vector_form(found: Survey) -> bool:
    spec, info = found.spec, found.info
    entries = (spec.entry_point, spec.vector_entry_point)
    return (
        all(str(entry).startswith(OPEN_STATE) for entry in entries)
        and not (spec.additional_wrappers or info.sees_pixels or info.frames > 1)
        and found.settings.env_args.keys() <= {"sutton_barto_reward"}
        and spec.max_episode_steps is not None
    )


class VectorCopies(Copies):
    """The single instances still reset and draw, so a seed deals the same episodes either way."""

    def open(self) -> None:
        super().open()
        spec, arguments = self._found.spec, dict(self._found.settings.env_args)
        self._vector: Any = gymnasium.make_vec(spec, len(self._envs), **arguments).unwrapped
        self._vector.reset(seed=0)
        actions: Any = self._vector.action_space
        actions.contains = lambda _: True  # ours are always valid, and asking is slow
        self._singles: list[Any] = [env.unwrapped for env in self._envs]

    def reset(self, seeds: list[int] | None) -> np.ndarray:
        for copy in range(len(self._envs)):
            if seeds or self._vector.steps[copy]:
                self._begin(copy, seeds[copy] if seeds else None)
        return self._observations.copy()

    def _begin(self, copy: int, seed: int | None = None) -> None:
        self._observations[copy] = self._envs[copy].reset(seed=seed)[0]
        self._vector.state[:, copy] = self._singles[copy].state
        self._vector.steps[copy], self._vector.prev_done[copy] = 0, False

    def step(self, actions: np.ndarray, active: np.ndarray | None) -> Transition:
        vector, before = self._vector, self._vector.state
        observations, rewards, terminated, _, _ = vector.step(actions)
        if active is not None:  # the others stay where they were
            vector.state[:, ~active], vector.prev_done[~active] = before[:, ~active], False
            vector.steps[~active] -= 1
            observations[~active] = self._observations[~active]
        self._observations[:] = observations
        ended = vector.prev_done.nonzero()[0].tolist()
        terminated, truncated = terminated & vector.prev_done, ~terminated & vector.prev_done
        final = observations[truncated] if ended and truncated.any() else None
        for copy in ended:
            self._begin(copy)
        paid = rewards.astype(np.float64)
        return Transition(self._observations.copy(), paid, terminated, truncated, final)

    def render(self, most: int) -> list[np.ndarray]:
        for copy, single in enumerate(self._singles[:most]):
            single.state = self._vector.state[:, copy].copy()
        return super().render(most)
