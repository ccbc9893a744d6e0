"""From the few options that a person gives to a whole RunSpec."""

import os
from collections.abc import Mapping
from typing import Any

from pgarcade.envs.batch import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.limits import check_limits
from pgarcade.recipes import RECIPES
from pgarcade.spec import LIVE_SETTINGS, RunSpec, clean, only
from pgarcade.tuning import ACCELERATED, tuned


def default_recipe(info: EnvInfo) -> str:
    # On Catch, the first weight that anyone inspects is the textbook's.
    return "discounted" if info.name == "catch" else "ppo"


def resolve(options: Mapping[str, Any], info: EnvInfo) -> RunSpec:
    """Fill in whatever `options` leave out, and check the whole."""
    given = only(RunSpec, clean(options))
    recipe = given.get("recipe", default_recipe(info))
    settings = {"recipe": recipe, **tuned(info, recipe)}
    if info.kind == "atari" and given.get("device") in ("cuda", "mps"):
        settings |= _accelerated(given, RECIPES[recipe].parts["credit"])
    if given.get("advantage") and not info.endless and settings["credit"] == "gae":
        settings["credit"] = "to-go"  # so that the student's function is given whole episodes
    if given.get("credit") == "differential":
        settings["gamma"] = 1.0
    if info.kind == "state" and given.get("conv"):
        raise UsageError("conv needs a picture. Add --observe pixels, or leave conv out.")
    if info.kind != "state" and given.get("conv") == "":
        raise UsageError("A policy that sees pixels needs a convolution, such as conv 32:4:2.")

    spec = RunSpec(**{**settings, **given, "env": info.name, "endless": info.endless})
    for update in {0, *(entry["update"] for entry in spec.changes)}:
        check_limits(spec.at(update), info)
    return spec


def _accelerated(given: Mapping[str, Any], credit: str) -> dict[str, Any]:
    settings = {**ACCELERATED, "threads": min(spare_cores(), 32)}
    if given["device"] == "cuda":
        settings["precision"] = "bfloat16"
    if credit in ("episode", "to-go"):  # whole episodes of so many copies would not fit
        del settings["envs"]
    if given.get("envs", 2) % 2:
        del settings["lanes"]
    return settings


def recipe_change(recipe: str, info: EnvInfo) -> dict[str, Any]:
    """The settings that switch a run under way to another recipe."""
    settings = {**RunSpec().to_dict(), **tuned(info, recipe), "recipe": recipe}
    return {name: settings[name] for name in LIVE_SETTINGS - {"reward_offset"}}


def with_recipe(settings: Mapping[str, Any], now: RunSpec, info: EnvInfo) -> dict[str, Any]:
    """Changes to a run under way. Naming another recipe brings in all of its parts."""
    recipe = settings.get("recipe", now.recipe)
    return {**(recipe_change(recipe, info) if recipe != now.recipe else {}), **settings}


def spare_cores() -> int:
    """The cores that training may use: all but one, which is left for the screen."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (usable or 1) - 1)


def caveats(spec: RunSpec, info: EnvInfo) -> list[str]:
    """What a person should know about this run before trusting its numbers."""
    notes = []
    if spec.reward_offset and info.name != "catch" and not info.endless:
        notes.append(
            "Episodes here differ in length, so the reward offset changes the task itself: "
            "no baseline can cancel it."
        )
    if spec.clip_rewards:
        notes.append("The learner is paid rewards clipped to ±1. Scores are unclipped.")
    return notes
