"""What a person is told about a run's settings."""

from collections.abc import Collection, Mapping
from typing import Any

from pgarcade.data.settings import tuning
from pgarcade.data.settings.dependent import DEPENDENT
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.resolve import defaults, sources
from pgarcade.data.settings.spec import INCIDENTAL_SETTINGS, SETTINGS, RunSpec, clean, settings_in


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
    if spec.frozen:
        notes.append("This run is frozen: it plays on, and learns nothing until frozen is off.")
    if spec.clip_rewards:
        notes.append("The learner is paid rewards clipped to ±1. Scores are unclipped.")
    return notes


def has_tried_settings(spec: RunSpec, info: EnvInfo) -> bool:
    """Whether it learns as the game's defaults do, so that what is known of those holds for it."""
    chosen = {name for name, source in sources(spec, info).items() if source is None}
    return chosen <= {"seed", *INCIDENTAL_SETTINGS}


def moved_defaults(
    options: Mapping[str, Any], info: EnvInfo, rivals: Collection[str] = ()
) -> list[str]:
    """A sentence for each setting that `options` move without naming it."""
    given = clean(options)
    choosing_layers = {name: given[name] for name in given if name in ("recipe", "device")}
    before = defaults(choosing_layers, info, rivals)
    after = defaults(given, info, rivals)

    notes = []
    for name, dependent in DEPENDENT.items():
        old = before[name].value
        new = after[name].value
        if name in given or new == old:
            continue
        if name == "changes":
            notes.append(f"No changes are planned for this run: {dependent.reason}.")
        else:
            notes.append(f"{name} is {_word(new)} instead of {_word(old)}: {dependent.reason}.")
    return notes


def _word(value: object) -> str:
    if value is True:
        return "on"
    if value is False or value == "":
        return "off"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)


def changes_ahead(spec: RunSpec, update: int) -> list[str]:
    """A sentence, if any of the settings now in force will be replaced after this update."""
    if update == 0 and spec.changes in tuning.SCHEDULES:
        return []  # a default schedule replaces only defaults
    ahead = [change for change in spec.changes if change["update"] > update]
    names = sorted({name for change in ahead for name in settings_in(change)})
    if not names:
        return []
    first = ahead[0]["update"]
    return [f"This run's planned changes set {', '.join(names)}, from update {first:,} on."]


def idle_settings(spec: RunSpec, info: EnvInfo) -> dict[str, str]:
    """The settings that do nothing at any point of the run, each with the reason."""
    stages = spec.stages()
    idle = {}
    for name, about in SETTINGS.items():
        unmet_by_stage = [
            [need for need in about["needs"] if not need.is_met(stage, info)] for stage in stages
        ]
        if all(unmet_by_stage):
            unmet_at_start = unmet_by_stage[0]
            idle[name] = unmet_at_start[0].otherwise
    return idle


def ignored_options(given: Mapping[str, Any], spec: RunSpec, info: EnvInfo) -> dict[str, str]:
    """Those of `given` that do nothing, each with the reason. A default asks for nothing."""
    idle = idle_settings(spec, info)
    source = sources(spec, info)
    ignored = {name: idle[name] for name in given if name in idle and source[name] is None}
    if given.get("endless", spec.endless) != spec.endless:
        ignored["endless"] = "this game decides for itself whether it ends"
    return ignored
