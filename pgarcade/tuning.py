"""Default settings, found by search. benchmarks/seeds.py checks that they reach each goal."""

from typing import Any

from pgarcade.envs.batch import EnvInfo
from pgarcade.recipes import RECIPES

Settings = dict[str, Any]

# For a kind of environment, or one built-in game, under any recipe.
BY_ENV: dict[str, Settings] = {
    "builtin": {"envs": 64, "rollout": 16, "gamma": 0.9, "lam": 0.8, "lr": 3e-3, "entropy": 0.03},
    "catch": {"conv": "16:4:4", "pool": 3, "hidden": 64, "lr": 1e-2},
    "pong": {
        "conv": "16:4:2",
        "pool": 3,
        "hidden": 64,
        "gamma": 0.94,
        "lam": 0.9,
        "rollout": 32,
        "entropy": 0.02,
        "critic_weight": 2.0,
    },
    "snake": {"conv": "16:6:2", "hidden": 64},
    "breakout": {"conv": "16:4:2", "hidden": 64, "gamma": 0.95},
    "dodge": {"conv": "16:4:2", "hidden": 64},
    "state": {"envs": 16, "rollout": 64, "hidden": 64, "lam": 0.95, "lr": 2e-3, "entropy": 0.005},
    "picture": {"envs": 16, "rollout": 64, "gamma": 0.98, "lam": 0.9, "lr": 7e-4},
    "atari": {
        "envs": 16,
        "rollout": 64,
        "hidden": 256,
        "lam": 0.9,
        "lr": 7e-4,
        "clip_rewards": True,
    },
}

MONTE_CARLO = ("reinforce", "baseline", "to-go", "discounted")
REUSING = ("off-policy", "ppo")

# For those environments under some recipes. Later rows win.
BY_RECIPE: list[tuple[tuple[str, ...], tuple[str, ...], Settings]] = [
    (("builtin",), MONTE_CARLO, {"envs": 16}),
    (("builtin", "state", "picture", "atari"), REUSING, {"max_grad_norm": 0.5}),
    (("state",), REUSING, {"reuse": 8}),
    (("picture", "atari"), REUSING, {"reuse": 3}),
    (("atari",), MONTE_CARLO, {"envs": 4}),
]


def tuned(info: EnvInfo, recipe: str) -> Settings:
    keys = [info.kind, info.name] if info.kind == "builtin" else [info.kind]
    settings: Settings = {} if info.kind == "state" else {"conv": _conv_for(info.shape)}
    for key in keys:
        settings |= BY_ENV.get(key, {})
    settings |= RECIPES[recipe].parts
    for envs, recipes, overrides in BY_RECIPE:
        if recipe in recipes and set(keys) & set(envs):
            settings |= overrides
    return settings


def _conv_for(shape: tuple[int, ...]) -> str:
    """Convolutions that bring a picture of this size down to about 9×9 or less."""
    side = max(shape[:2])
    if side <= 10:
        return "16:3:1"
    if side <= 24:
        return "16:4:2"
    if side <= 48:
        return "16:4:2,32:4:2"
    return "16:8:4,32:4:2" if side <= 96 else "16:8:4,32:4:2,32:4:2"
