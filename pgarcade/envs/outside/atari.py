"""Atari games through ALE's native vector environment, with the standard preprocessing."""

import math
from typing import Any

import ale_py
import numpy as np
from ale_py.vector_env import AtariVectorEnv
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.outside.atari_rules import STANDARD_SKIP, AtariRules, read_rules
from pgarcade.envs.outside.pixels import to_rgb
from pgarcade.errors import UsageError

SCREEN = (210, 160)
PONG_GOAL = 18.0
MATCH_FRAMES = 20_000  # ample for a match of Pong that is won

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


class Atari(BatchEnv):
    def __init__(
        self, spec: EnvSpec, settings: EnvSettings, copies: int, watched: bool, threads: int
    ) -> None:
        if settings.observe == "state":
            raise UsageError(
                f"{settings.env} is learned from pixels: leave --observe out. To learn from the "
                "console's memory, add --env-arg obs_type=ram."
            )
        self.copies = copies
        size, stack = settings.picture_size or 84, settings.frame_stack or 4
        if size > SCREEN[1]:
            raise UsageError(f"picture_size for Atari must be at most {SCREEN[1]}.")
        self.rules = read_rules(spec, settings.env_args)
        shared = _arguments(self.rules)
        own: dict[str, Any] = {"img_height": size, "img_width": size, "stack_num": stack}
        own |= {"num_envs": copies, "num_threads": min(threads, copies)}
        self._env = AtariVectorEnv(**own, **shared)
        # ALE's vector environment cannot render. A colour twin of copy 0 plays the same moves.
        twin: dict[str, Any] = {"img_height": SCREEN[0], "img_width": SCREEN[1]}
        twin |= {"num_envs": 1, "num_threads": 1, "stack_num": 1, "grayscale": False}
        self._twin = AtariVectorEnv(**twin, **shared) if watched else None
        self._colour: np.ndarray | None = None

        names = tuple(action.name.lower() for action in self._env.ale.get_action_set())
        self.info = EnvInfo(
            name=settings.env,
            title=spec.id,
            family="atari",
            heavy=True,
            actions=names,
            action_values=tuple(range(len(names))),
            shape=(size, size, stack),
            frames=stack,
            gymnasium_id=spec.id,
            sees=f"{size}×{size} grey pixels, {stack} frames at once",
            has_own_picture=True,
            endless=settings.endless,
            time_limit=self.rules.time_limit,
            goal=None if settings.endless else _goal(spec, self.rules),  # a goal is for an episode
            budget=10_000_000,
            typical_steps=1_000_000,
            measured=self.rules.game == "pong",
            fps=20,
        )

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        seed = None if seed is None else seed % (2**31 - 2**16)  # ALE's seeds are 32-bit
        if self._twin:
            self._colour = np.array(self._twin.reset(seed=seed)[0][0, -1])
        seeds: Any = None if seed is None else seed + np.arange(self.copies) // group
        return _planes_last(self._env.reset(seed=seeds)[0])

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        if self._twin:
            self._twin.send(actions[:1])  # it emulates on its own thread, beside the others
        try:
            observations, rewards, terminated, timed_out, info = self._env.step(actions)
        finally:  # even after Ctrl-C, no step may be left under way
            twin_step = self._twin.recv() if self._twin else None
        if twin_step:
            colour, twin_rewards, *_, twin_info = twin_step
            self._colour = np.array(colour[0, -1])
            frames = (each["episode_frame_number"][0] for each in (info, twin_info))
            if twin_rewards[0] != rewards[0] or len(set(frames)) > 1:
                self._twin = self._colour = None  # out of step: never show a different game
        truncated = timed_out & ~terminated
        final = _planes_last(info["final_obs"][truncated]) if truncated.any() else None
        paid = rewards.astype(np.float64)
        return Transition(_planes_last(observations), paid, terminated, truncated, final)

    def view(self, observations: np.ndarray) -> np.ndarray:
        return to_rgb(observations[..., -1:])

    def own_pictures(self, most: int) -> list[np.ndarray]:
        return [] if self._colour is None else [self._colour]


def _arguments(rules: AtariRules) -> dict[str, Any]:
    return {
        "game": rules.game,
        "frameskip": rules.frameskip,
        "repeat_action_probability": rules.repeat_action_probability,
        "full_action_space": rules.full_action_space,
        "noop_max": rules.noop_max,
        "max_num_frames_per_episode": rules.max_frames,
        "reward_clipping": False,
        "autoreset_mode": AutoresetMode.SAME_STEP,
    }


def _goal(spec: EnvSpec, rules: AtariRules) -> float | None:
    if spec.reward_threshold is not None and math.isfinite(spec.reward_threshold):
        return float(spec.reward_threshold)
    return PONG_GOAL if rules.game == "pong" and _is_full_match(rules) else None


def _is_full_match(rules: AtariRules) -> bool:
    """There is time to win, with no less control than the standard ids give."""
    return (
        rules.max_frames >= MATCH_FRAMES
        and rules.frameskip <= STANDARD_SKIP
        and rules.repeat_action_probability <= 0.25
    )


def _planes_last(stacks: Any) -> np.ndarray:
    return np.stack([stacks[:, frame] for frame in range(stacks.shape[1])], axis=-1)
