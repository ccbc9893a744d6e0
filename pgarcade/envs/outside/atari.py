"""Atari games through ALE's native vector environment, with the standard preprocessing."""

from typing import Any

import ale_py
import numpy as np
from ale_py.vector_env import AtariVectorEnv
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.rules import Rule, between, switch
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.outside.pixels import to_rgb
from pgarcade.errors import UsageError, unknown

SCREEN = (210, 160)
PONG_GOAL = 18.0
MATCH_FRAMES = 20_000  # ample for a match of Pong that is won
ARGUMENTS: dict[str, Rule] = {
    "repeat_action_probability": between(0, 1),
    "full_action_space": switch,
    "frameskip": between(1, 16, int),
    "noop_max": between(0, 100, int),
    "max_num_frames_per_episode": between(100, 10**7, int),
}

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


class Atari(BatchEnv):
    def __init__(
        self, spec: EnvSpec, settings: EnvSettings, copies: int, watched: bool, threads: int
    ) -> None:
        if settings.observe == "state":
            raise UsageError(f"{settings.env} is learned from pixels: leave --observe out.")
        self.copies = copies
        size, stack = settings.picture_size or 84, settings.frame_stack or 4
        if size > SCREEN[1]:
            raise UsageError(f"picture_size for Atari must be at most {SCREEN[1]}.")
        shared = _arguments(spec, settings)
        own: dict[str, Any] = {"img_height": size, "img_width": size, "stack_num": stack}
        own |= {"num_envs": copies, "num_threads": min(threads, copies)}
        self._env = AtariVectorEnv(**own, **shared)
        # ALE's vector environment cannot render. A colour twin of copy 0 plays the same moves.
        twin: dict[str, Any] = {"img_height": SCREEN[0], "img_width": SCREEN[1]}
        twin |= {"num_envs": 1, "num_threads": 1, "stack_num": 1, "grayscale": False}
        self._twin = AtariVectorEnv(**twin, **shared) if watched else None
        self._colour: np.ndarray | None = None

        names = tuple(action.name.lower() for action in self._env.ale.get_action_set())
        is_pong = shared["game"] == "pong"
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
            goal=PONG_GOAL if is_pong and _is_full_match(shared, settings) else None,
            budget=10_000_000,
            typical_steps=1_000_000,
            measured=is_pong,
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


def _arguments(spec: EnvSpec, settings: EnvSettings) -> dict[str, Any]:
    # The id's own sticky actions are kept. Its frame skip gives way to the standard four.
    arguments = {key: spec.kwargs[key] for key in ARGUMENTS if key in spec.kwargs}
    arguments["frameskip"] = 4
    for key, value in settings.env_args.items():
        if key not in ARGUMENTS:
            raise unknown("Atari argument", key, ARGUMENTS)
        arguments[key] = ARGUMENTS[key](key, value)
    fixed = {"reward_clipping": False, "autoreset_mode": AutoresetMode.SAME_STEP}
    return {"game": spec.kwargs["game"], **arguments, **fixed}


def _is_full_match(arguments: dict[str, Any], settings: EnvSettings) -> bool:
    """There is time to win, with no less control than the standard ids give."""
    return bool(
        not settings.endless
        and arguments.get("max_num_frames_per_episode", MATCH_FRAMES) >= MATCH_FRAMES
        and arguments["frameskip"] <= 4
        and arguments.get("repeat_action_probability", 0) <= 0.25
    )


def _planes_last(stacks: Any) -> np.ndarray:
    return np.stack([stacks[:, frame] for frame in range(stacks.shape[1])], axis=-1)
