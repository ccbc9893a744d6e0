"""A built-in game's rules as a run's settings hold them: in `env_args`, and in its changes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings, RunSpec
from pgarcade.envs.games import builtin
from pgarcade.envs.games.rules import Rules
from pgarcade.errors import UsageError

Settings = TypeVar("Settings", bound=EnvSettings)

FIXED = "env_args cannot change once a run has begun. Only a built-in game's rules can."


def rules_of(settings: EnvSettings) -> Rules:
    """Those that these settings start with. For later ones, pass `spec.at(update)`."""
    game = builtin(settings.env)
    if not game:
        raise UsageError(FIXED)
    return game.default_rules.changed(settings.env_args)


def new_rules(in_force: EnvSettings, changes: Mapping[str, object]) -> dict[str, object]:
    """The changes that make a difference, checked, and with any level as its text."""
    if changes == in_force.env_args:
        return {}
    before = rules_of(in_force)
    after = before.changed(changes)
    return {name: new for name, new in after.values().items() if new != getattr(before, name)}


def with_checked_rules(spec: RunSpec) -> RunSpec:
    """The same run with every rule checked, so that it names no level's file."""
    game = builtin(spec.env)
    if not game:
        if any("env_args" in change for change in spec.changes):
            raise UsageError(FIXED)
        return spec

    rules = rules_of(spec)
    first = _named(rules, spec.env_args)
    if game.info.paintable:  # so that another default level cannot change this run
        first["level"] = rules.values()["level"]
    changes = []
    for change in spec.changes:
        if "env_args" in change:
            rules = rules.changed(change["env_args"])
            change = change | {"env_args": _named(rules, change["env_args"])}
        changes.append(change)
    return replace(spec, env_args=first, changes=tuple(changes))


def _named(rules: Rules, names: Mapping[str, object]) -> dict[str, Any]:
    return {name: getattr(rules, name) for name in names}


def check_can_be_scored(settings: EnvSettings) -> None:
    """A person may paint a level that has no start, but cannot begin on one or score one."""
    if builtin(settings.env):
        rules_of(settings).check_can_be_scored()


def for_scoring(settings: Settings) -> Settings:
    """Without any rule that only helps training, such as the maze's scatter."""
    if not builtin(settings.env):
        return settings
    scoring = rules_of(settings).for_scoring()
    return replace(
        settings, env_args={**settings.env_args, **new_rules(settings, scoring.values())}
    )


def info_under(settings: EnvSettings, info: EnvInfo) -> EnvInfo:
    """With the goal, and the score of random play, that these rules give."""
    game = builtin(settings.env)
    if not game:
        return info
    random_return, goal = game.random_and_goal(rules_of(settings))
    info = replace(info, random_return=random_return, goal=goal)
    if settings.endless and not game.info.endless:  # its goal is for an episode
        info = replace(info, endless=True, goal=None, solvable=False)
    return info
