"""Flags over a settings file. A flag that repeats the file's value changes nothing."""

from collections.abc import Collection
from typing import NamedTuple

from pgarcade.data.settings.recipes import parts_brought
from pgarcade.data.settings.spec import clean, overlaid, settings_in
from pgarcade.data.settings.tuning import Settings


class Overridden(NamedTuple):
    options: Settings
    notes: list[str]  # what else of the file gave way, beside the settings that the flags name


def overridden(file: Settings, flags: Settings, rivals: Collection[str] = ()) -> Overridden:
    """`rivals` are the recipes of a race, which replace the file's as the flag `recipe` does."""
    options = overlaid(file, flags)
    notes = []
    replaced = _differing(flags, file) - {"env_args"}
    replaced_rules = _differing(flags.get("env_args", {}), file.get("env_args", {}))

    recipes = {clean({"recipe": rival})["recipe"] for rival in rivals}
    if "recipe" in flags:
        recipes.add(flags["recipe"])
    recipes.discard(file.get("recipe"))
    if recipes:
        replaced.add("recipe")

    # The file's parts describe the file's recipe, and would turn another one back into it.
    parts = sorted(_parts_replaced(file, recipes) - flags.keys())
    for name in parts:
        del options[name]
    if parts:
        notes.append(f"Another recipe than the file's brings its own {', '.join(parts)}.")

    if "changes" in file:
        changes = [_without_rules(change, replaced_rules) for change in file["changes"]]
        options["changes"] = _without(changes, replaced)
        lost = sorted(_names_in(file["changes"]) & replaced)
        lost += sorted(_rules_in(file["changes"]) & replaced_rules)
        if lost:
            names = ", ".join(lost)
            notes.append(
                f"A flag holds for the whole run: the file's changes of {names} are left out."
            )
    return Overridden(options, notes)


def _differing(flags: Settings, file: Settings) -> set[str]:
    return {name for name, value in flags.items() if value != file.get(name)}


def _parts_replaced(file: Settings, recipes: Collection[str]) -> set[str]:
    if "recipe" not in file:
        return set()
    brought = {name for recipe in recipes for name in parts_brought(file["recipe"], recipe)}
    return brought & file.keys()


def _names_in(changes: Collection[Settings]) -> set[str]:
    return {name for change in changes for name in settings_in(change)}


def _rules_in(changes: Collection[Settings]) -> set[str]:
    return {name for change in changes for name in change.get("env_args", {})}


def _without_rules(change: Settings, names: Collection[str]) -> Settings:
    rules = {name: new for name, new in change.get("env_args", {}).items() if name not in names}
    rest = {name: value for name, value in change.items() if name != "env_args"}
    if rules:
        rest["env_args"] = rules
    return rest


def _without(changes: Collection[Settings], names: Collection[str]) -> tuple[Settings, ...]:
    kept = []
    for change in changes:
        if "recipe" in change and "recipe" in names:
            continue  # the rest of this change is that recipe's parts
        rest = {name: value for name, value in change.items() if name not in names}
        if settings_in(rest):
            kept.append(rest)
    return tuple(kept)
