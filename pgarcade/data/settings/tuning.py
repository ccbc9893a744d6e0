"""Default settings, found by search. benchmarks/seeds.py checks that they reach each goal.

This file holds only the numbers. `layers.py` decides which of them apply to a run.
"""

from typing import Any, NamedTuple

Settings = dict[str, Any]

BOARD_SIDE = 10  # a picture of no more cells a side is a board
WIDE_STATE = 100  # a state of more numbers is wide
LONG_EPISODE = 500  # a time limit of more steps is long

# A few large steps teach the model to answer at all. More of them would unlearn sums that it knew.
SUMS_SCHEDULE = ({"update": 4, "lr": 5e-4},)

# For a family of environments, and then for one built-in game or text task.
BY_GAME: dict[str, Settings] = {
    "builtin": {"envs": 64, "rollout": 16, "hidden": 64, "gamma": 0.9, "lam": 0.8, "lr": 3e-3},
    "catch": {"conv": "16:4:4", "pool": 3, "lr": 1e-2, "entropy": 0.03},
    "pong": {
        "conv": "16:4:2",
        "pool": 3,
        "rollout": 32,
        "gamma": 0.94,
        "lam": 0.9,
        "entropy": 0.02,
        "critic_weight": 2.0,
    },
    "snake": {
        "conv": "16:4:2",
        "pool": 3,
        "hidden": 96,
        "envs": 128,
        "gamma": 0.97,
        "lam": 0.6,
        "lr": 7e-3,
        "entropy": 0.05,
        "entropy_fade": 200_000,
        "critic_weight": 0.7,
    },
    # The last bricks are far apart, so a low γ sees no reason to keep the ball. And serves are
    # rare among the steps, so a policy that settles early never learns some of them.
    "breakout": {
        "conv": "32:8:4",
        "envs": 128,
        "rollout": 32,
        "gamma": 0.99,
        "lam": 0.9,
        "entropy": 0.15,
        "entropy_fade": 200_000,
        "critic_weight": 0.2,
    },
    "dodge": {"conv": "16:4:2", "gamma": 0.8, "lam": 0.5, "entropy": 0.02},
    "slalom": {"conv": "16:4:4", "pool": 3, "rollout": 24, "entropy": 0.0},
    # Most steps are paid nothing, and a batch holds few distinct pictures, so a large one is cheap.
    "maze": {"conv": "8:2:2", "envs": 256, "gamma": 0.98, "lam": 0.8, "lr": 3e-3},
    "state": {"envs": 16, "rollout": 64, "hidden": 64, "lam": 0.95, "lr": 2e-3, "entropy": 0.005},
    "picture": {"envs": 16, "rollout": 64, "gamma": 0.98, "lam": 0.9, "lr": 7e-4},
    # A policy that cannot see which way the ball moves learns each serve by heart, and stalls.
    "atari": {
        "envs": 16,
        "rollout": 32,
        "hidden": 256,
        "gamma": 0.98,
        "lam": 0.9,
        "lr": 5e-4,
        "entropy": 0.03,
        "critic_weight": 1.0,
        "motion": True,
        "clip_rewards": True,
    },
    "language": {"envs": 32, "gamma": 1.0, "lr": 4e-3, "entropy": 0.0, "max_grad_norm": 1.0},
    "sums": {"lr": 3e-3, "changes": SUMS_SCHEDULE},
    "no-e": {"kl": 0.05},
}

# For what the survey saw of an environment. `layers.traits` says what each word means.
BY_TRAIT: dict[str, Settings] = {
    "outside": {"scale_rewards": True},
    "stacked": {"motion": True},
    # Drawn for people, so mostly background: what matters is where a few shapes are, and how they
    # move. The critic shares the network, and with large returns would drown the policy.
    "rendered": {"pool": 4, "hidden": 64, "lr": 2e-3, "value_gain": 10.0, "critic_weight": 0.01},
    # A board of a few cells is cheap to learn from, and bears larger steps.
    "board": {"envs": 32, "gamma": 0.99, "lr": 2e-3},
    # Atari's Pong. Its playfield is simple, so a small network will do. A batch of twice the size
    # is shared better among cores, and takes steps of twice the size.
    "playfield": {"playfield": True, "hidden": (256, 128), "envs": 32, "lr": 1e-3},
    # σ is learned, and a bonus would widen it without end, since clipping hides the cost.
    "continuous": {"entropy": 0.0},
}


class Tuning(NamedTuple):
    """Settings for some recipes, on any of these words.

    A word is a family or a game, as in BY_GAME, or else a trait from `layers.traits`.
    """

    on: tuple[str, ...]
    recipes: tuple[str, ...]
    settings: Settings


MONTE_CARLO = ("reinforce", "baseline", "to-go", "discounted", "group", "grpo")
REUSING = ("off-policy", "ppo")

# Later rows win.
BY_RECIPE = (
    Tuning(on=("builtin",), recipes=MONTE_CARLO, settings={"envs": 16}),
    Tuning(
        on=("catch",), recipes=("reinforce", "baseline", "to-go"), settings={"envs": 32, "lr": 7e-3}
    ),
    Tuning(
        on=("catch",),
        recipes=("discounted",),
        settings={"momentum": 0.8, "entropy": 0.1, "entropy_fade": 50_000},
    ),
    Tuning(on=("catch",), recipes=("group", "grpo"), settings={"lr": 5e-3}),
    Tuning(on=("catch",), recipes=("off-policy",), settings={"lr": 3e-3}),
    Tuning(
        on=("catch",),
        recipes=("ppo",),
        settings={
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
        },
    ),
    Tuning(
        on=("dodge",),
        recipes=("average-reward", "advantage"),
        settings={"rollout": 8, "lam": 0.7, "entropy": 0.3, "entropy_fade": 100_000},
    ),
    Tuning(on=("builtin", "picture", "atari"), recipes=REUSING, settings={"max_grad_norm": 0.5}),
    # Before any reward is met, normalising would turn the critic's noise into full-size weights.
    # Many small steps learn sooner than a few large ones, and do not overshoot once it has learned.
    Tuning(on=("maze",), recipes=REUSING, settings={"normalize": False, "lr": 1.5e-3}),
    Tuning(on=("maze",), recipes=MONTE_CARLO, settings={"envs": 128}),
    # No gradient clipping: the critic's large error would then shrink the policy's steps too.
    Tuning(
        on=("state",),
        recipes=REUSING,
        settings={"reuse": 4, "lam": 0.9, "lr": 4e-3, "value_gain": 3.0, "max_grad_norm": 0.0},
    ),
    Tuning(
        on=("control",),
        recipes=REUSING,
        settings={
            "reuse": 3,
            "minibatches": 2,
            "lr": 3e-3,
            "gamma": 0.98,
            "lam": 0.9,
            "value_gain": 10.0,
        },
    ),
    # A fall or a landing may come hundreds of steps after its cause, so the horizon must reach it.
    # With a bonus for entropy, a lander that has touched down is slow to learn to keep still.
    Tuning(
        on=("long",),
        recipes=REUSING,
        settings={
            "gamma": 0.997,
            "lam": 0.95,
            "lr": 7e-4,
            "rollout": 128,
            "entropy": 0.0,
            "reuse": 8,
            "minibatches": 8,
        },
    ),
    Tuning(
        on=("long control",),
        recipes=REUSING,
        settings={"gamma": 0.995, "lam": 0.95, "lr": 1e-3, "reuse": 6},
    ),
    # With an input for each state, a habit forms in a few visits and is never tried again.
    Tuning(
        on=("wide",),
        recipes=REUSING,
        settings={"lr": 2e-3, "lam": 0.95, "entropy": 0.1, "entropy_fade": 50_000},
    ),
    Tuning(on=("picture", "atari"), recipes=REUSING, settings={"reuse": 3}),
    # One lane's games are emulated while the network chooses for the other's.
    Tuning(on=("atari",), recipes=REUSING, settings={"lanes": 2}),
    Tuning(on=("atari",), recipes=MONTE_CARLO, settings={"envs": 4}),
    # Its leash stands beside standardised weights, which are larger than differences of rewards.
    Tuning(on=("no-e",), recipes=("grpo",), settings={"kl": 0.15}),
)

PLAYFIELD_SIZE = 40
CPU_PICTURE_SIZE = 64  # of any other Atari game, which a GPU sees at the usual 84

# Atari on a CPU, under ppo: once the policy has found its way, smaller steps make it precise.
SCHEDULE = (
    {"update": 500, "step": 256_000, "lr": 3e-4, "entropy": 0.01},
    {"update": 900, "step": 460_800, "lr": 1.5e-4, "entropy": 0.003},
)
# On a playfield the last points are lost to noise in the gradient. A longer batch averages it out,
# and a lower λ leans on a critic that has by then become good.
PLAYFIELD_SCHEDULE = (
    {"update": 300, "step": 307_200, "lr": 7e-4},
    {"update": 600, "step": 614_400, "lr": 5e-4, "entropy": 0.015, "rollout": 64},
    {"update": 800, "step": 1_024_000, "entropy": 0.01, "rollout": 128, "lam": 0.6},
    {"update": 1000, "step": 1_843_200, "lr": 2.5e-4, "entropy": 0.005},
    {"update": 1250, "step": 2_867_200, "lr": 1.2e-4, "entropy": 0.002},
)
# The same for a GPU's first batch, which is twice as large.
ACCELERATED_PLAYFIELD_SCHEDULE = (
    {"update": 150, "step": 307_200, "lr": 7e-4},
    {"update": 300, "step": 614_400, "lr": 5e-4, "entropy": 0.015},
    {"update": 500, "step": 1_024_000, "entropy": 0.01, "rollout": 64, "lam": 0.6},
    {"update": 700, "step": 1_843_200, "lr": 2.5e-4, "entropy": 0.005},
    {"update": 950, "step": 2_867_200, "lr": 1.2e-4, "entropy": 0.002},
)
SCHEDULES = (SUMS_SCHEDULE, SCHEDULE, PLAYFIELD_SCHEDULE, ACCELERATED_PLAYFIELD_SCHEDULE)
# A schedule suits only the defaults of these settings, and of those that it changes.
SCHEDULE_ASSUMES = ("lr", "entropy", "entropy_fade", "envs", "rollout", "batch_steps", "optimizer")

# Atari on a GPU: a larger network, and two lanes so that one emulates while the other chooses.
# These follow common practice. Unlike the rest, they were not found by search.
ACCELERATED = {"lanes": 2, "conv": "32:8:4,64:4:2,64:3:1", "hidden": 512, "rollout": 64, "lr": 5e-4}
# A GPU waits for the emulator and for Python, so it has time for a wider network, not a deeper one.
ACCELERATED_PLAYFIELD = {"lanes": 2, "conv": "32:4:4", "hidden": (512, 256)}
ACCELERATED_ENVS = 64
