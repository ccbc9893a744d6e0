"""Stepping every copy of CartPole in one call, through Gymnasium's vector form of it.

This is the one file that reaches inside a vector environment. Gymnasium has no public way to seed
or reset one copy of that form, or to leave one out of a step, and it spends a step on each reset.
So we write to its arrays `state`, `steps` and `prev_done`. pyproject.toml bounds Gymnasium's
version for them, and a test checks that both forms play the same episodes.
"""

from typing import TYPE_CHECKING, cast

import gymnasium
import numpy as np

from pgarcade.envs.batch import Transition
from pgarcade.envs.outside.copies import Copies
from pgarcade.envs.outside.survey import Survey

if TYPE_CHECKING:
    from gymnasium.envs.classic_control.cartpole import CartPoleEnv, CartPoleVectorEnv

CARTPOLE_MODULE = "gymnasium.envs.classic_control.cartpole"
SHARED_ARGUMENTS = {"sutton_barto_reward"}  # both forms take these


def has_vector_form(found: Survey) -> bool:
    spec = found.spec
    entry_points = (spec.entry_point, spec.vector_entry_point)
    is_cartpole = all(str(entry).startswith(CARTPOLE_MODULE) for entry in entry_points)
    sees_one_state = not found.info.sees_pixels and found.info.frames == 1
    return (
        is_cartpole
        and sees_one_state
        and not spec.additional_wrappers
        and found.settings.env_args.keys() <= SHARED_ARGUMENTS
        and spec.max_episode_steps is not None
    )


class VectorCopies(Copies):
    """The single instances still reset and draw, so a seed deals the same episodes either way."""

    def open(self) -> None:
        super().open()
        self._singles = [cast("CartPoleEnv", env.unwrapped) for env in self._envs]
        found = self._found
        made = gymnasium.make_vec(found.spec, num_envs=len(self._envs), **found.settings.env_args)
        self._vector = cast("CartPoleVectorEnv", made.unwrapped)
        self._vector.reset(seed=0)
        # Our actions are always valid, and checking them is slow.
        self._vector.action_space.contains = lambda x: True  # type: ignore[method-assign]

    @property
    def _state(self) -> np.ndarray:
        """[number, copy]. Each step puts a new array here."""
        return cast("np.ndarray", self._vector.state)

    def reset(self, seeds: list[int] | None) -> np.ndarray:
        for copy in range(len(self._envs)):
            if seeds:
                self._begin(copy, seeds[copy])
            elif self._vector.steps[copy] > 0:
                self._begin(copy)
        return self._observations.copy()

    def _begin(self, copy: int, seed: int | None = None) -> None:
        observation, _ = self._envs[copy].reset(seed=seed)
        self._observations[copy] = observation
        self._state[:, copy] = self._singles[copy].state
        self._vector.steps[copy] = 0
        self._vector.prev_done[copy] = False

    def step(self, actions: np.ndarray, active: np.ndarray | None) -> Transition:
        state_before = self._state
        observations, rewards, fell, _, _ = self._vector.step(actions)
        if active is not None:
            waiting = ~active
            self._undo_step(waiting, state_before)
            observations[waiting] = self._observations[waiting]
        self._observations[:] = observations

        has_ended = self._vector.prev_done
        terminated = has_ended & fell
        truncated = has_ended & ~fell
        final_observations = None
        if np.count_nonzero(truncated):
            final_observations = observations[truncated]
        (ended,) = has_ended.nonzero()
        for copy in ended.tolist():
            self._begin(copy)
        return Transition(
            observations=self._observations.copy(),
            rewards=rewards.astype(np.float64),
            terminated=terminated,
            truncated=truncated,
            final_observations=final_observations,
        )

    def _undo_step(self, waiting: np.ndarray, state_before: np.ndarray) -> None:
        self._state[:, waiting] = state_before[:, waiting]
        self._vector.prev_done[waiting] = False
        self._vector.steps[waiting] -= 1

    def render(self, most: int) -> list[np.ndarray]:
        for copy, single in enumerate(self._singles[:most]):
            single.state = self._state[:, copy].copy()
        return super().render(most)
