"""What sets a race's runners apart."""

from collections.abc import Mapping
from typing import Any

from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games import builtin
from pgarcade.envs.live_rules import rules_of
from pgarcade.runs.rule_words import as_typed
from pgarcade.text import label

Differences = dict[str, dict[str, Any]]  # by variant, then by setting
MOST_LETTERS = 78  # one line of a small terminal


def differences(specs: Mapping[str, RunSpec]) -> Differences:
    """Each variant's value of every setting and rule that is not the same in all."""
    settings = {variant: _settings_and_rules(spec) for variant, spec in specs.items()}
    first, *others = settings.values()
    differing = []
    for name, value in first.items():
        if any(other[name] != value for other in others):
            differing.append(name)

    by_variant = {}
    for variant, values in settings.items():
        by_variant[variant] = {name: values[name] for name in differing}
    return by_variant


def _settings_and_rules(spec: RunSpec) -> dict[str, Any]:
    settings = spec.to_dict()
    if not builtin(spec.env):
        return settings
    del settings["env_args"]
    rules = rules_of(spec).values()
    if "level" in rules:
        rules["level"] = as_typed("level", rules["level"])
    return settings | rules


def value_in_words(value: object) -> str:
    if value is True:
        return "on"
    if value is False or value == "":
        return "off"
    if isinstance(value, tuple) and all(isinstance(each, int) for each in value):
        return "×".join(str(each) for each in value)
    if isinstance(value, float):
        return f"{value:.12g}"
    return label(value, 200)


def in_words(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {value_in_words(value)}" for name, value in settings.items())


def in_brief(found: Differences) -> str:
    """A line for a screen that names the runners: the values too, in their order, if they fit."""
    if len(found) < 2:
        return ""
    runners = list(found.values())
    names = [name for name in runners[0] if name != "recipe"]
    if not names:
        return "No setting differs."

    with_values = []
    for name in names:
        values = "/".join(value_in_words(runner[name]) for runner in runners)
        with_values.append(f"{name} {values}")
    line = f"What differs: {' · '.join(with_values)}"
    if len(line) <= MOST_LETTERS:
        return line
    return f"What differs: {', '.join(names)}"
