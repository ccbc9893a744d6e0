"""From the few options that a person gives to a whole RunSpec."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from pgarcade.credit.estimator import Estimator
from pgarcade.data.settings import tuning
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import check_limits
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import FIRST_RELEASE, SETTINGS, RunSpec, clean, only
from pgarcade.errors import UsageError

# An exported run lists every setting, chosen or not. No person types all of these.
EXPORTED = {"changes", "lanes", "precision", "step_timeout", "frame_stack", "critic_weight"}
_UNSETTLING = {
    "lr", "entropy", "entropy_fade", "envs", "rollout", "batch_steps", "optimizer", "adapt",
}  # fmt: skip


def default_recipe(info: EnvInfo) -> str:
    # On Catch, the first weight that anyone inspects is the textbook's.
    return "discounted" if info.name == "catch" else "grpo" if info.is_text else "ppo"


def resolve(options: Mapping[str, Any], info: EnvInfo, rivals: Collection[str] = ()) -> RunSpec:
    """Fill in whatever `options` leave out, and check the whole. `rivals` are raced against it."""
    given = only(RunSpec, clean(options))
    recipe = given.get("recipe", default_recipe(info))
    accelerated = info.heavy and given.get("device") in ("cuda", "mps")
    if info.heavy and not accelerated and not given.keys() & {"picture_size", "conv"}:
        given["picture_size"] = side = tuning.CPU_PICTURE_SIZE
        info = replace(info, shape=(side, side, info.shape[-1]))
    settings = {"recipe": recipe, **tuning.tuned(info, recipe, rivals)}
    if accelerated:
        settings |= _accelerated(given, {recipe, *rivals})
    elif info.heavy and {recipe, *rivals} == {"ppo"} and not given.keys() & _UNSETTLING:
        settings["changes"] = tuning.SETTLING
    if given.get("envs", 2) % 2 or given.get("batch_steps"):
        settings.pop("lanes", None)
    # A gain would multiply what was asked for.
    if "critic_weight" in given or given.get("critic_lr") or given.get("network"):
        settings.pop("value_gain", None)
    if not given.get("adapt", True):
        settings |= FIRST_RELEASE
    if given.get("advantage") and not info.endless:
        settings["credit"] = _in_whole_episodes(settings["credit"])
    if given.get("credit") == "differential":
        settings["gamma"] = 1.0
    if not info.sees_pixels and given.get("conv"):
        raise UsageError("conv needs a picture. Add --observe pixels, or leave conv out.")
    if given.get("hidden") == 0 and not given.get("conv"):  # linear in the pixels themselves
        settings["conv"] = ""
    elif info.sees_pixels and given.get("conv") == "":
        raise UsageError("A policy that sees pixels needs a convolution, such as conv 32:4:2.")

    if {"group", "group-mean", "grpo"} & {given.get("baseline", settings["baseline"]), *rivals}:
        size = given.get("group", RunSpec().group) * given.get("lanes", settings.get("lanes", 1))
        settings["envs"] = size * max(1, round(settings["envs"] / size))
    spec = RunSpec(**{**settings, **given, "env": info.name, "endless": info.endless})
    for update in {0, *(entry["update"] for entry in spec.changes)}:
        check_limits(spec.at(update), info)
    return spec


def _in_whole_episodes(credit: str) -> str:
    """A student's function replaces the credit, which then only decides how batches are cut."""
    return credit if Estimator(credit).whole_episodes else "to-go"


def _accelerated(given: Mapping[str, Any], recipes: set[str]) -> dict[str, Any]:
    settings = {**tuning.ACCELERATED, "threads": min(spare_cores(), 32)}
    if given["device"] == "cuda":
        settings["precision"] = "bfloat16"
    if recipes & set(tuning.MONTE_CARLO):  # whole episodes of so many copies would not fit
        del settings["envs"]
    return settings


def _definition(recipe: str, info: EnvInfo) -> dict[str, Any]:
    """The recipe's parts. One that leaves γ open takes the game's."""
    gamma = tuning.tuned(info, recipe, RECIPES).get("gamma", RunSpec().gamma)
    return {"gamma": gamma, **RECIPES[recipe].parts}


def with_recipe(settings: Mapping[str, Any], now: RunSpec, info: EnvInfo) -> dict[str, Any]:
    """Changes to a run under way.

    Another recipe brings its formula and the parts that set it apart from this one. It brings none
    of its tuning, so that what happens next is the recipe's doing.
    """
    recipe, brought = settings.get("recipe", now.recipe), {}
    if recipe != now.recipe:
        old, new = _definition(now.recipe, info), _definition(recipe, info)
        formula = {"credit", "baseline", "gamma"} & RECIPES[recipe].parts.keys()
        brought = {name: new[name] for name in new if name in formula or new[name] != old[name]}
    advantage = settings.get("advantage", now.advantage)
    if advantage and not info.endless and (brought or advantage != now.advantage):
        brought["credit"] = _in_whole_episodes(brought.get("credit", now.credit))
    return {**brought, **settings}


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def spare_cores() -> int:
    """The cores that training may use: all but one, which is left for the screen."""
    return max(1, usable_cores() - 1)


def caveats(spec: RunSpec, info: EnvInfo) -> list[str]:
    """What a person should know about this run before trusting its numbers."""
    notes = []
    if spec.reward_offset and info.name != "catch" and not info.endless:
        notes.append(
            "Episodes here differ in length, so the reward offset changes the task itself: "
            "no baseline can cancel it."
        )
    for name, (low, high) in zip(info.actions, info.bounds, strict=False):
        if low == high:
            notes.append(
                f"The action {name} is fixed at {low:g} by its bounds: its σ does nothing."
            )
    if spec.clip_rewards:
        notes.append("The learner is paid rewards clipped to ±1. Scores are unclipped.")
    return notes


def ignored_options(given: Mapping[str, Any], spec: RunSpec, info: EnvInfo) -> dict[str, str]:
    """Those of `given` that do nothing at any point of the run, each with the reason."""
    if given.keys() >= EXPORTED:
        return {}
    stages = [spec.at(update) for update in (0, *(each["update"] for each in spec.changes))]
    ignored = {}
    for name in filter(SETTINGS.__contains__, given):
        needs = SETTINGS[name]["needs"]
        unmet = [[need for need in needs if not need.is_met(stage, info)] for stage in stages]
        if all(unmet):
            ignored[name] = unmet[0][0].otherwise
    return ignored
