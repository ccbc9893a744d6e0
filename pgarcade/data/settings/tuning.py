"""Default settings, found by search. benchmarks/seeds.py checks that they reach each goal."""

import math
from collections.abc import Collection
from typing import Any

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.recipes import RECIPES

Settings = dict[str, Any]

# For a kind of environment, or one built-in game, under any recipe.
# fmt: off
BY_ENV: dict[str, Settings] = {
    "builtin": {"envs": 64, "rollout": 16, "hidden": 64, "gamma": 0.9, "lam": 0.8, "lr": 3e-3},
    "catch": {"conv": "16:4:4", "pool": 3, "lr": 1e-2, "entropy": 0.03},
    "pong": {"conv": "16:4:2", "pool": 3, "rollout": 32, "gamma": 0.94, "lam": 0.9,
             "entropy": 0.02, "critic_weight": 2.0},
    "snake": {"conv": "16:4:2", "pool": 3, "hidden": 96, "envs": 128, "gamma": 0.97, "lam": 0.6,
              "lr": 7e-3, "entropy": 0.05, "entropy_fade": 200_000, "critic_weight": 0.7},
    # The last bricks are far apart, so a low γ sees no reason to keep the ball. And serves are
    # rare among the steps, so a policy that settles early never learns some of them.
    "breakout": {"conv": "32:8:4", "envs": 128, "rollout": 32, "gamma": 0.99, "lam": 0.9,
                 "entropy": 0.15, "entropy_fade": 200_000, "critic_weight": 0.2},
    "dodge": {"conv": "16:4:2", "gamma": 0.8, "lam": 0.5, "entropy": 0.02},
    "slalom": {"conv": "16:4:4", "pool": 3, "rollout": 24, "entropy": 0.0},
    "state": {"envs": 16, "rollout": 64, "hidden": 64, "lam": 0.95, "lr": 2e-3, "entropy": 0.005},
    "picture": {"envs": 16, "rollout": 64, "gamma": 0.98, "lam": 0.9, "lr": 7e-4},
    # Drawn for people, so mostly background: what matters is where a few shapes are, and how they
    # move. The critic shares the network, and with large returns would drown the policy.
    "rendered": {"pool": 4, "hidden": 64, "lr": 2e-3, "value_gain": 10.0, "critic_weight": 0.01},
    # A board of a few cells is cheap to learn from, and bears larger steps.
    "board": {"envs": 32, "gamma": 0.99, "lr": 2e-3},
    # σ is learned, and a bonus would widen it without end, since clipping hides the cost.
    "continuous": {"entropy": 0.0},
    # A policy that cannot see which way the ball moves learns each serve by heart, and stalls.
    "atari": {"envs": 16, "rollout": 32, "hidden": 256, "gamma": 0.98, "lam": 0.9, "lr": 5e-4,
              "entropy": 0.03, "critic_weight": 1.0, "motion": True, "clip_rewards": True},
    "language": {"envs": 32, "gamma": 1.0, "lr": 4e-3, "entropy": 0.0, "max_grad_norm": 1.0},
    "sums": {"lr": 7e-4},  # any higher, and it unlearns sums that it knew
    "no-e": {"kl": 0.05},
}
# fmt: on

BOARD_SIDE = 10
WIDE_STATE = 100
LONG_EPISODE = 500
CPU_PICTURE_SIZE = 64  # for a heavy network with no accelerator

# Once it has found its way, smaller steps make it precise. This suits the default batch and rate.
SETTLING = (
    {"update": 500, "step": 256_000, "lr": 3e-4, "entropy": 0.01},
    {"update": 900, "step": 460_800, "lr": 1.5e-4, "entropy": 0.003},
)

# Atari on a GPU: a larger network, and two lanes so that one emulates while the other chooses.
# These follow common practice. Unlike the rest, they have not been measured.
ACCELERATED = {"envs": 64, "lanes": 2, "conv": "32:8:4,64:4:2,64:3:1", "hidden": 512, "rollout": 64}

MONTE_CARLO = ("reinforce", "baseline", "to-go", "discounted", "group", "grpo")
REUSING = ("off-policy", "ppo")
QUICK_CATCH = {
    "envs": 100,
    "rollout": 15,
    "pool": 2,
    "minibatches": 3,
    "gamma": 0.95,
    "clip": 0.3,
    "lr": 0.012,
    "momentum": 0.8,
    "entropy": 0.005,
    "critic_weight": 2.0,
}
QUICK_STATE = {
    "reuse": 4,
    "lam": 0.9,
    "lr": 4e-3,
    "value_gain": 3.0,
    "max_grad_norm": 0.0,  # or the critic's error would set the size of the policy's steps
}
QUICK_CONTROL = {
    "reuse": 3,
    "minibatches": 2,
    "lr": 3e-3,
    "gamma": 0.98,
    "lam": 0.9,
    "value_gain": 10.0,
}
# A fall or a landing may come hundreds of steps after its cause, so the horizon must reach it.
# With a bonus for entropy, a lander that has touched down is slow to learn to keep still.
FAR_SIGHTED = {"gamma": 0.997, "lam": 0.95, "lr": 7e-4, "rollout": 128, "entropy": 0.0}
FAR_SIGHTED |= {"reuse": 8, "minibatches": 8}
FAR_SIGHTED_CONTROL = {"gamma": 0.995, "lam": 0.95, "lr": 1e-3, "reuse": 6}
LONG_EXPLORING = {"rollout": 8, "lam": 0.7, "entropy": 0.3, "entropy_fade": 100_000}

# For those environments under some recipes. Later rows win.
BY_RECIPE: list[tuple[tuple[str, ...], tuple[str, ...], Settings]] = [
    (("builtin",), MONTE_CARLO, {"envs": 16}),
    (("catch",), ("reinforce", "baseline", "to-go"), {"envs": 32, "lr": 7e-3}),
    (("catch",), ("discounted",), {"momentum": 0.8, "entropy": 0.1, "entropy_fade": 50_000}),
    (("catch",), ("group", "grpo"), {"lr": 5e-3}),
    (("catch",), ("off-policy",), {"lr": 3e-3}),
    (("catch",), ("ppo",), QUICK_CATCH),
    (("dodge",), ("average-reward", "advantage"), LONG_EXPLORING),
    (("builtin", "state", "picture", "atari"), REUSING, {"max_grad_norm": 0.5}),
    (("state",), REUSING, QUICK_STATE),
    (("control",), REUSING, QUICK_CONTROL),
    (("long",), REUSING, FAR_SIGHTED),
    (("long control",), REUSING, FAR_SIGHTED_CONTROL),
    # With an input for each state, a habit forms in a few visits and is never tried again.
    (("wide",), REUSING, {"lr": 2e-3, "lam": 0.95, "entropy": 0.1, "entropy_fade": 50_000}),
    (("picture", "atari"), REUSING, {"reuse": 3}),
    (("atari",), REUSING, {"lanes": 2}),  # they share the emulating and the gradient
    (("atari",), MONTE_CARLO, {"envs": 4}),
]


def tuned(info: EnvInfo, recipe: str, rivals: Collection[str] = ()) -> Settings:
    """Against `rivals`, a recipe gets only the tuning that all of them would get.

    The size of a step and of a batch decide much, and a game's own suit its default recipe. So
    where the rivals disagree on these, they meet halfway.
    """
    settings = _common(info, recipe, rivals)
    own = [_common(info, each, ()) for each in {recipe, *rivals}]
    if len(rates := {each["lr"] for each in own}) > 1:
        settings["lr"] = float(f"{_halfway(rates):.2g}")
    if len(copies := {each["envs"] for each in own}) > 1:
        settings["envs"] = 8 * round(_halfway(copies) / 8)  # so that lanes can share them
    return settings


def _halfway(values: Collection[float]) -> float:
    """The same factor away from the least as from the greatest."""
    return math.sqrt(min(values) * max(values))


def _common(info: EnvInfo, recipe: str, rivals: Collection[str]) -> Settings:
    keys = [info.family, *([] if info.outside_code else [info.name])]
    settings: Settings = {"conv": _conv_for(info)} if info.sees_pixels else {}
    if info.rendered:
        keys.append("rendered")
        settings["conv"] = settings["conv"].partition(",")[0]  # pooling does the rest
    elif info.outside_code and info.sees_pixels and max(info.shape[:2]) <= BOARD_SIDE:
        keys.append("board")
    elif not info.sees_pixels and info.shape[0] > WIDE_STATE and not info.continuous:
        keys.append("wide")
    if info.continuous:
        keys += ["continuous"] if info.sees_pixels else ["continuous", "control"]
    if info.time_limit > LONG_EPISODE and not info.sees_pixels and "wide" not in keys:
        keys.append("long control" if info.continuous else "long")
    if info.outside_code:
        settings |= {"scale_rewards": True, "motion": info.sees_pixels and info.frames > 1}
    for key in keys:
        settings |= BY_ENV.get(key, {})
    settings |= RECIPES[recipe].parts
    for envs, recipes, overrides in BY_RECIPE:
        if {recipe, *rivals} <= set(recipes) and set(keys) & set(envs):
            settings |= overrides
    return settings


def _conv_for(info: EnvInfo) -> str:
    """Convolutions that bring a picture of this size down to about 9×9 or less."""
    side = max(info.shape[:2])
    if info.heavy and side == CPU_PICTURE_SIZE:
        return "16:6:3,32:4:2"
    if side <= BOARD_SIDE:
        return "16:3:1"
    if side <= 24:
        return "16:4:2"
    if side <= 48:
        return "16:4:2,32:4:2"
    return "16:8:4,32:4:2" if side <= 96 else "16:8:4,32:4:2,32:4:2"
