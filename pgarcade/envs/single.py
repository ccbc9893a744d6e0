"""Each built-in game as an ordinary Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.games import GAMES
from pgarcade.envs.outside.parts import Action, Info


class SingleGame(gymnasium.Env[np.ndarray, Action]):
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 - Gymnasium reads it off the class

    def __init__(self, name: str, render_mode: str | None = None, **rules: object) -> None:
        """Other keywords are the game's rules. One that only helps training is off unless given."""
        kind = GAMES[name]
        self.game = kind(copies=1, rules=kind.default_rules.for_scoring().changed(rules))
        info = self.game.info
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": info.fps}
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 255, info.shape, np.uint8)
        if info.continuous:
            self.action_space = gymnasium.spaces.Box(-1, 1, (len(info.actions),))
        else:
            self.action_space = gymnasium.spaces.Discrete(len(info.actions))
        self._seeded = False

    def get_action_meanings(self) -> list[str]:
        return list(self.game.info.actions)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        super().reset(seed=seed)
        if seed is None and not self._seeded:  # or every unseeded game would be the same
            seed = int(self.np_random.integers(2**63))
        self._seeded = True
        return self.game.reset(seed)[0], {}

    def step(self, action: Action) -> tuple[np.ndarray, float, bool, bool, Info]:
        if self.game.info.continuous:  # as in Gymnasium's own, too much counts as the most
            action = np.clip(action, -1, 1).astype(np.float32)
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not an action of {self.action_space}")
        outcome = self.game.advance(np.array([action]))
        reward = float(outcome.rewards[0])
        terminated = bool(outcome.terminated[0])
        truncated = bool(outcome.timed_out[0]) and not terminated
        return self.game.pictures()[0], reward, terminated, truncated, {}

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return self.game.pictures()[0]
        return None


def register() -> None:
    for name, game in GAMES.items():
        gymnasium.register(
            id=game.info.gymnasium_id,
            entry_point="pgarcade.envs.single:SingleGame",
            reward_threshold=game.info.goal,
            kwargs={"name": name},
        )
