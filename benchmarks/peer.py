"""Stable-Baselines3's PPO, set up in four ways."""

import time
from typing import Any

import ale_py
import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack, VecMonitor
from torch import nn

from pgarcade.envs.games import GAMES
from pgarcade.learn.build import build_policy
from pgarcade.learn.plan import plan
from pgarcade.learn.policy import Inputs


class TwoConvolutions(BaseFeaturesExtractor):
    def __init__(self, space: gymnasium.Space) -> None:
        super().__init__(space, 128)
        self.layers = nn.Sequential(
            *(nn.Conv2d(3, 16, 4, 2, 1), nn.ReLU(), nn.Conv2d(16, 32, 4, 2, 1), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(32 * 4 * 4, 128), nn.ReLU()),
        )

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.layers(pictures * 4)


def tuned(game: str, seed: int) -> PPO:
    """What a capable user would set up."""
    info = GAMES[game].info
    return PPO(
        "CnnPolicy",
        make_vec_env(lambda: gymnasium.make(info.gymnasium_id), n_envs=64, seed=seed),
        policy_kwargs={"features_extractor_class": TwoConvolutions, "net_arch": []},
        n_steps=32,
        batch_size=512,
        n_epochs=2,
        learning_rate=3e-3,
        gamma=0.95,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )


def state(game: str, seed: int) -> PPO:
    """For a task that is learned from a few numbers."""
    return PPO(
        "MlpPolicy",
        make_vec_env(game, n_envs=16, seed=seed),
        n_steps=64,
        batch_size=256,
        learning_rate=1e-3,
        seed=seed,
        device="cpu",
    )


class OurBatch(VecEnv):
    """The pictures are flat, so that Stable-Baselines3 spends no time transposing them."""

    def __init__(self, game: str, copies: int, seed: int) -> None:
        self.game, self.first_seed = GAMES[game](copies), seed * copies
        pictures = gymnasium.spaces.Box(0, 255, (np.prod(self.game.info.shape),), np.uint8)
        super().__init__(copies, pictures, gymnasium.spaces.Discrete(len(self.game.info.actions)))

    def reset(self) -> np.ndarray:
        return self.game.reset(self.first_seed).reshape(self.num_envs, -1)

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> tuple:
        step = self.game.step(self.actions)
        infos: list[dict] = [{} for _ in range(self.num_envs)]
        for index, copy in enumerate(np.flatnonzero(step.truncated)):
            infos[copy] = {
                "TimeLimit.truncated": True,
                "terminal_observation": step.final_observations[index].ravel(),
            }
        pictures = step.observations.reshape(self.num_envs, -1)
        return pictures, step.rewards, step.terminated | step.truncated, infos

    def get_attr(self, *_: Any, **__: Any) -> list:
        return [None] * self.num_envs

    close = set_attr = env_method = env_is_wrapped = get_attr


def batched(game: str, seed: int) -> PPO:
    """Given pgarcade's batched game, its very network and its settings."""
    spec, info = plan({"env": game, "recipe": "ppo", "seed": seed})

    class OurNetwork(BaseFeaturesExtractor):
        def __init__(self, space: gymnasium.Space) -> None:
            super().__init__(space, spec.hidden)
            self.network = build_policy(spec, info, torch.device("cpu"))

        def forward(self, flat: torch.Tensor) -> torch.Tensor:
            return self.network.features(Inputs(flat.view(-1, *info.shape)))[0]

    model = PPO(
        "MlpPolicy",
        VecMonitor(OurBatch(game, spec.envs, seed)),
        policy_kwargs={
            "features_extractor_class": OurNetwork,
            "net_arch": [],
            "ortho_init": False,
            "optimizer_kwargs": {"eps": 1e-8, "betas": (spec.momentum, 0.999)},
        },
        n_steps=spec.rollout,
        batch_size=spec.envs * spec.rollout // spec.minibatches,
        n_epochs=spec.reuse,
        learning_rate=spec.lr,
        gamma=spec.gamma,
        gae_lambda=spec.lam,
        clip_range=spec.clip,
        ent_coef=spec.entropy,
        vf_coef=spec.critic_weight,
        max_grad_norm=spec.max_grad_norm,
        seed=seed,
        device="cpu",
    )
    for head in (model.policy.action_net, model.policy.value_net):
        for weights in head.parameters():
            nn.init.zeros_(weights)
    return model


def zoo(game: str, seed: int, device: str = "cpu") -> PPO:
    """The Atari settings of RL Baselines3 Zoo, at the start of their schedules.

    Its wrapper skips 4 frames, so the game itself must skip none. The id's sticky actions stay.
    """
    gymnasium.register_envs(ale_py)
    copies = make_atari_env(game, n_envs=8, seed=seed, env_kwargs={"frameskip": 1})
    return PPO(
        "CnnPolicy",
        VecFrameStack(copies, 4),
        n_steps=128,
        batch_size=256,
        n_epochs=4,
        learning_rate=2.5e-4,
        clip_range=0.1,
        ent_coef=0.01,
        seed=seed,
        device=device,
    )


class UntilGoal(BaseCallback):
    """pgarcade's own rule: the mean of the last 100 episodes, once for each batch."""

    def __init__(self, goal: float) -> None:
        super().__init__()
        self.goal, self.reached = goal, False

    def _on_training_start(self) -> None:
        self.began = time.process_time()

    def _on_rollout_end(self) -> None:
        returns = [episode["r"] for episode in self.model.ep_info_buffer]
        self.reached = len(returns) == 100 and bool(np.mean(returns) >= self.goal - 1e-6)

    def _on_step(self) -> bool:
        return not self.reached


def train(model: PPO, goal: float, budget: int) -> dict:
    watch = UntilGoal(goal)
    model.learn(budget, callback=watch, log_interval=None)
    seconds = time.process_time() - watch.began
    return {"reached": watch.reached, "steps": model.num_timesteps, "seconds": seconds}


class UntilTime(BaseCallback):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.deadline = time.monotonic() + seconds

    def _on_step(self) -> bool:
        return time.monotonic() < self.deadline


def score_after(model: PPO, seconds: float) -> float:
    """The mean of the last 100 episodes, after training for so long by the clock."""
    model.learn(10**9, callback=UntilTime(seconds), log_interval=None)
    return float(np.mean([episode["r"] for episode in model.ep_info_buffer]))
