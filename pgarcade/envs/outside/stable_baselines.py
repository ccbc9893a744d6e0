"""Stable-Baselines3's environments as ordinary Gymnasium ones. The library is never imported."""

from typing import Any

import gymnasium
import numpy as np

from pgarcade.envs.outside import instance, masks, normalisers
from pgarcade.envs.outside.instance import Step
from pgarcade.envs.outside.normalisers import Normaliser
from pgarcade.envs.outside.parts import Action, Info, Observation
from pgarcade.errors import UsageError

TRUE_REWARD = "pgarcade_true_reward"  # in a step's info, where its reward has been scaled
VecEnv = Any


def is_vec_env(env: object) -> bool:
    return hasattr(env, "step_wait")


def trained_behind(agent: object) -> Normaliser | None:
    """The VecNormalize that a model was trained behind, if any."""
    if hasattr(agent, "get_vec_normalize_env"):
        return agent.get_vec_normalize_env()
    return None


class Unbatched(gymnasium.Env):
    """A VecEnv of one copy, which is where a model's frame stacks and scaling live."""

    def __init__(self, vector: VecEnv) -> None:
        if vector.num_envs != 1:
            raise UsageError(f"record plays one copy, and this VecEnv has {vector.num_envs}.")
        self._vector = vector
        self.normaliser = normalisers.find_vec_normalize(vector)
        self.render_mode = vector.render_mode
        self.observation_space = vector.observation_space
        self.action_space = vector.action_space
        (self.spec,) = vector.get_attr("spec")
        (inner,) = vector.get_attr("unwrapped")
        self.name = type(inner).__name__
        if vector.has_attr("mujoco_renderer"):
            self.mujoco_renderer = None  # so that OpenGL is tried first

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        self._vector.seed(seed)
        observation = _first(self._vector.reset())
        info = self._vector.unwrapped.reset_infos[0]
        return observation, self._with_mask(info)

    def step(self, action: Action) -> Step:
        observations, rewards, dones, infos = self._vector.step(np.array([action]))
        ended = dones[0]
        info = infos[0]
        # At an episode's end, a VecEnv has already begun the next.
        observation = info["terminal_observation"] if ended else _first(observations)
        truncated = ended and info.get("TimeLimit.truncated", False)
        if self.normaliser:
            info = info | {TRUE_REWARD: self.normaliser.get_original_reward()[0]}
        return Step(
            observation=observation,
            reward=rewards[0],
            terminated=ended and not truncated,
            truncated=truncated,
            info=self._with_mask(info),
        )

    def _with_mask(self, info: Info) -> Info:
        if not self._vector.has_attr(masks.METHOD):
            return info
        (mask,) = self._vector.env_method(masks.METHOD)
        return info | {masks.KEY: mask}

    def render(self) -> Any:
        return self._vector.get_images()[0]


def _first(batch: Observation) -> Observation:
    if isinstance(batch, dict):
        return {key: part[0] for key, part in batch.items()}
    return batch[0]


class NormalizedAsInTraining(gymnasium.Wrapper):
    """A bare environment, seen through the VecNormalize that a model was trained behind."""

    def __init__(self, env: gymnasium.Env, normaliser: Normaliser) -> None:
        super().__init__(env)
        self._normaliser = normaliser
        self._mask_entry = masks.find_entry(env.observation_space)  # read before it is scaled

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        observation, info = instance.reset(self.env, seed)
        info = masks.with_observed(info, observation, self._mask_entry)
        return self._normalised(observation), info

    def step(self, action: Action) -> Step:
        step = instance.step(self.env, action)
        scaled_reward = self._normaliser.normalize_reward(np.array(step.reward))
        info = masks.with_observed(step.info, step.observation, self._mask_entry)
        return Step(
            observation=self._normalised(step.observation),
            reward=float(scaled_reward),
            terminated=step.terminated,
            truncated=step.truncated,
            info=info | {TRUE_REWARD: step.reward},
        )

    def _normalised(self, observation: Observation) -> Observation:
        try:
            return self._normaliser.normalize_obs(observation)
        except (ValueError, KeyError) as error:
            raise UsageError(
                "This model's VecNormalize is for other observations. Give record the VecEnv with "
                "the wrappers that it was trained behind."
            ) from error
