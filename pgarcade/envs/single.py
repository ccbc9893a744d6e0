"""Each built-in game as an ordinary Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.games import GAMES


class SingleGame(gymnasium.Env[np.ndarray, Any]):
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 - Gymnasium reads it off the class

    def __init__(self, name: str, render_mode: str | None = None) -> None:
        self.game = GAMES[name](copies=1)
        info = self.game.info
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": info.fps}
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 255, info.shape, np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(info.actions))
        if info.continuous:
            self.action_space = gymnasium.spaces.Box(-1, 1, (len(info.actions),))
        self._seeded = False

    def get_action_meanings(self) -> list[str]:
        return list(self.game.info.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and not self._seeded:
            seed = int(self.np_random.integers(2**63))
        self._seeded = True
        return self.game.reset(seed)[0], {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self.game.info.continuous:  # as in Gymnasium's own, too much counts as the most
            action = np.clip(action, -1, 1).astype(np.float32)
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not an action of {self.action_space}")
        rewards, terminated, timed_out = self.game.advance(np.array([action]))
        truncated = timed_out[0] and not terminated[0]
        return self.game.pictures()[0], float(rewards[0]), bool(terminated[0]), bool(truncated), {}

    def render(self) -> Any:
        return self.game.pictures()[0] if self.render_mode == "rgb_array" else None


def register() -> None:
    entry_point = "pgarcade.envs.single:SingleGame"
    for name, game in GAMES.items():
        env_id, goal = game.info.gymnasium_id, game.info.goal
        gymnasium.register(env_id, entry_point, reward_threshold=goal, kwargs={"name": name})
