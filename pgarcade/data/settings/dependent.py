"""The few defaults that depend on another setting.

Each reads the values in force, and cannot tell whether they were given or left at their defaults.
Each is only a default, so a value that a person gives still wins.
"""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from pgarcade.credit.estimator import Estimator
from pgarcade.data.settings import tuning
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import settings_in
from pgarcade.data.settings.tuning import Settings


class Circumstances(NamedTuple):
    usual: Settings  # what the layers give
    in_force: Settings  # the same, with the person's options and the earlier dependent defaults
    rivals: Collection[str]  # the recipes in the same race


class Dependent(NamedTuple):
    default: Callable[[Circumstances], Any]
    reason: str


def in_whole_episodes(credit: str) -> str:
    """A student's function replaces the credit, which then only decides how batches are cut."""
    if Estimator(credit).whole_episodes:
        return credit
    return "to-go"


def _credit(run: Circumstances) -> str:
    if run.in_force["advantage"] and not run.usual["endless"]:
        return in_whole_episodes(run.usual["credit"])
    return run.usual["credit"]


def _gamma(run: Circumstances) -> float:
    if run.in_force["credit"] == "differential":
        return 1.0
    return run.usual["gamma"]


def _conv(run: Circumstances) -> str:
    if run.in_force["hidden"] == 0:
        return ""
    return run.usual["conv"]


def _value_gain(run: Circumstances) -> float:
    if run.in_force["critic_lr"] or run.in_force["network"]:
        return 1.0
    return run.usual["value_gain"]


def _scale_rewards(run: Circumstances) -> bool:
    return run.usual["scale_rewards"] and run.in_force["adapt"]


def _lanes(run: Circumstances) -> int:
    lanes = run.usual["lanes"]
    if run.in_force["envs"] % lanes or run.in_force["batch_steps"]:
        return 1
    return lanes


def _envs(run: Circumstances) -> int:
    baselines = [run.in_force["baseline"]]
    baselines += [RECIPES[rival].parts["baseline"] for rival in run.rivals]
    if not any(Estimator(baseline=baseline).in_groups for baseline in baselines):
        return run.usual["envs"]
    one_group_a_lane = run.in_force["group"] * run.in_force["lanes"]
    groups = max(1, round(run.usual["envs"] / one_group_a_lane))
    return groups * one_group_a_lane


def assumed_by(schedule: tuple[Settings, ...]) -> set[str]:
    """The settings that must be at their defaults, for this schedule to suit a run."""
    assumed = set(tuning.SCHEDULE_ASSUMES)
    for change in schedule:
        assumed.update(settings_in(change))
    return assumed


def _changes(run: Circumstances) -> tuple[Settings, ...]:
    schedule = run.usual["changes"]
    if any(run.in_force[name] != run.usual[name] for name in assumed_by(schedule)):
        return ()
    return schedule


# In the order in which they are worked out.
DEPENDENT = {
    "credit": Dependent(_credit, "an advantage function of your own is given whole episodes"),
    "gamma": Dependent(_gamma, "average reward has no discount"),
    "conv": Dependent(_conv, "convolutions suit the picture's size, and a linear policy has none"),
    "value_gain": Dependent(
        _value_gain, "V is not scaled up where you give the critic's rate or its network"
    ),
    "scale_rewards": Dependent(_scale_rewards, "with adapt off, rewards are taken as they come"),
    "lanes": Dependent(_lanes, "lanes share the copies equally, and batch_steps plays in one"),
    "envs": Dependent(_envs, "copies that play in groups come in whole groups"),
    "changes": Dependent(
        _changes,
        "the schedule that lowers the learning rate suits only the settings that it was made for",
    ),
}
