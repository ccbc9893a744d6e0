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
from pgarcade.envs.outside.atari_playfield import (
    NO_ACTION,
    SCREEN_HEIGHT,
    SCREEN_WIDTH,
    TOPS,
    Lamps,
    Playfield,
)
from pgarcade.envs.outside.atari_rules import (
    STANDARD_SKIP,
    STANDARD_STICKINESS,
    AtariRules,
    read_rules,
)
from pgarcade.envs.outside.parts import Info, Observation
from pgarcade.envs.outside.pixels import to_rgb
from pgarcade.errors import UsageError

STANDARD_SIZE = 84
STANDARD_STACK = 4
SEEDS = 2**31 - 2**16  # ALE's seeds are 32-bit, and each copy adds its own number
PONG_GOAL = 18.0
MATCH_FRAMES = 20_000  # ample for a match of Pong that is won

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


class Atari(BatchEnv):
    """ALE's vector environment cannot render. So for a watcher, a twin of copy 0 plays the same
    moves in colour.
    """

    def __init__(
        self, spec: EnvSpec, settings: EnvSettings, copies: int, watched: bool, threads: int
    ) -> None:
        if settings.observe == "state":
            raise UsageError(
                f"{settings.env} is learned from pixels: leave --observe out. To learn from the "
                "console's memory, add --env-arg obs_type=ram."
            )
        size = settings.picture_size or STANDARD_SIZE
        stack = settings.frame_stack or STANDARD_STACK
        if size > SCREEN_WIDTH:
            raise UsageError(f"picture_size for Atari must be at most {SCREEN_WIDTH}.")

        self.copies = copies
        self.rules = read_rules(spec, settings.env_args)
        self.playfield: Playfield | None = None
        if settings.playfield and self.rules.game in TOPS:
            self.playfield = Playfield(self.rules.game, size)
        self._env = AtariVectorEnv(
            num_envs=copies,
            num_threads=min(threads, copies),
            img_height=self.playfield.screen_height if self.playfield else size,
            img_width=size,
            stack_num=stack,
            **_arguments(self.rules),
        )
        self._twin: AtariVectorEnv | None = None
        self._twins_screen: np.ndarray | None = None
        if watched:
            self._twin = AtariVectorEnv(
                num_envs=1,
                num_threads=1,
                img_height=SCREEN_HEIGHT,
                img_width=SCREEN_WIDTH,
                stack_num=1,
                grayscale=False,
                **_arguments(self.rules),
            )
        self.info = self._describe(spec, settings, size=size, stack=stack)
        self._lamps = Lamps(self.info.actions, size)
        self._recent_actions = np.full((copies, stack), NO_ACTION)  # one led to each stacked frame

    def _describe(self, spec: EnvSpec, settings: EnvSettings, size: int, stack: int) -> EnvInfo:
        names = tuple(action.name.lower() for action in self._env.ale.get_action_set())
        picture = f"{size}×{size} grey pixels"
        if self.playfield:
            picture += " of the playfield, with a lamp for its last move"
        return EnvInfo(
            name=settings.env,
            title=spec.id,
            family="atari",
            heavy=True,
            actions=names,
            action_values=tuple(range(len(names))),
            shape=(size, size, stack),
            frames=stack,
            gymnasium_id=spec.id,
            sees=f"{picture}, {stack} frames at once",
            has_playfield=self.rules.game in TOPS,
            has_own_picture=True,
            endless=settings.endless,
            time_limit=self.rules.time_limit,
            goal=_goal(spec, settings, self.rules),
            budget=10_000_000,
            typical_steps=1_000_000,  # by when Pong is won by 10 points or more
            measured=self.rules.game == "pong",
            fps=20,
        )

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        seeds = None
        if seed is not None:
            seed %= SEEDS
            seeds = seed + np.arange(self.copies) // group
        if self._twin:
            screens, _ = self._twin.reset(seed=seed)
            self._twins_screen = _newest_of_first(screens)
        stacks, _ = self._env.reset(seed=seeds)
        self._recent_actions[:] = NO_ACTION
        return self._seen(stacks, self._recent_actions)

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        if self._twin:
            self._twin.send(actions[:1])  # it emulates on its own thread, beside the others
        try:
            stacks, rewards, terminated, timed_out, info = self._env.step(actions)
        finally:  # even after Ctrl-C, no step may be left under way
            if self._twin:
                twins_step = self._twin.recv()
        if self._twin:
            self._follow_twin(twins_step, rewards, info)

        self._recent_actions = np.column_stack([self._recent_actions[:, 1:], actions])
        truncated = timed_out & ~terminated
        final_observations = None
        if truncated.any():
            final_observations = self._seen(info["final_obs"], self._recent_actions)[truncated]
        self._recent_actions[terminated | truncated] = NO_ACTION
        return Transition(
            observations=self._seen(stacks, self._recent_actions),
            rewards=rewards.astype(np.float64),
            terminated=terminated,
            truncated=truncated,
            final_observations=final_observations,
        )

    def _seen(self, stacks: Observation, actions: np.ndarray) -> np.ndarray:
        """What the policy is shown of ALE's stacks, given the action that led to each frame."""
        if not self.playfield:
            return _planes_last(stacks)
        seen = _planes_last(stacks[:, :, self.playfield.rows])
        self._lamps.light(seen, actions)
        return seen

    def _follow_twin(self, twins_step: tuple, rewards: np.ndarray, info: Info) -> None:
        """Keep the twin's screen, as long as the twin is in step with copy 0."""
        screens, twins_rewards, _, _, twins_info = twins_step
        same_reward = twins_rewards[0] == rewards[0]
        same_frame = twins_info["episode_frame_number"][0] == info["episode_frame_number"][0]
        if same_reward and same_frame:
            self._twins_screen = _newest_of_first(screens)
        else:  # never show a different game
            self._twin = None
            self._twins_screen = None

    def view(self, observations: np.ndarray) -> np.ndarray:
        newest_frame = observations[..., -1:]
        return to_rgb(newest_frame)

    def own_pictures(self, most: int) -> list[np.ndarray]:
        if self._twins_screen is None:
            return []
        return [self._twins_screen]


def _arguments(rules: AtariRules) -> dict[str, Any]:
    """The arguments that the copies and the twin share."""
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


def _goal(spec: EnvSpec, settings: EnvSettings, rules: AtariRules) -> float | None:
    if settings.endless:  # a goal is for an episode
        return None
    if spec.reward_threshold is not None and math.isfinite(spec.reward_threshold):
        return float(spec.reward_threshold)
    if rules.game == "pong" and _is_full_match(rules):
        return PONG_GOAL
    return None


def _is_full_match(rules: AtariRules) -> bool:
    """There is time to win, with no less control than the standard ids give."""
    return (
        rules.max_frames >= MATCH_FRAMES
        and rules.frameskip <= STANDARD_SKIP
        and rules.repeat_action_probability <= STANDARD_STICKINESS
    )


def _newest_of_first(stacks: Observation) -> np.ndarray:
    """A copy of the newest frame of copy 0."""
    return np.array(stacks[0, -1])


def _planes_last(stacks: Observation) -> np.ndarray:
    """From ALE's [copy, frame, row, column] to our [copy, row, column, frame]."""
    frames = [stacks[:, frame] for frame in range(stacks.shape[1])]
    return np.stack(frames, axis=-1)
