"""What a checkpoint of an older format lacks, and what stands in its place."""

from typing import Any

import numpy as np

from pgarcade.data.records.curves import Curve

# What a run did before each of these settings existed. They are written out, and not taken from
# RunSpec, so that a new default cannot change an old run.
SETTINGS_BEFORE_FORMAT_4: dict[str, Any] = {
    "adapt": False,
    "average": "auto",
    "batch_steps": 0,
    "bootstrap_limits": True,
    "critic_lr": 0.0,
    "critic_steps": 0,
    "entropy_fade": 0,
    "eval_episodes": 10,
    "eval_every": 0,
    "first_std": 0.0,
    "group": 8,
    "kl": 0.0,
    "lr_fade": 0,
    "momentum": 0.9,
    "motion": False,
    "observed_mask": False,
    "scale_rewards": False,
    "value_gain": 1.0,
}
SETTINGS_BEFORE_FORMAT_5: dict[str, Any] = {"chat": False, "eval_prompts": ""}
SETTINGS_BEFORE_FORMAT_6: dict[str, Any] = {"cores": 0, "playfield": False}
CURVES_NEW_IN_FORMAT_3 = ("batch_curve", "eval_curve", "kl_curve")


def migrated_settings(settings: dict[str, Any], version: int) -> dict[str, Any]:
    if version < 4:
        settings = SETTINGS_BEFORE_FORMAT_4 | settings
    if version < 5:
        settings = SETTINGS_BEFORE_FORMAT_5 | settings
    if version < 6:
        settings = SETTINGS_BEFORE_FORMAT_6 | settings
    return settings


def migrated_arrays(arrays: dict[str, np.ndarray], version: int) -> dict[str, np.ndarray]:
    if version >= 4:
        return arrays
    missing = dict.fromkeys(CURVES_NEW_IN_FORMAT_3, Curve().rows)
    # The leash was always a part of the reward, so it added nothing to a recorded weight.
    for name, weights in arrays.items():
        group, _, column = name.partition("/")
        if group.startswith("group") and column == "weight":
            missing[f"{group}/leash"] = np.zeros_like(weights)
    return missing | arrays
