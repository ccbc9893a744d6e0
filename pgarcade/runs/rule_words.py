"""A game's rules, and how it goes in the maze, in words for a person."""

from collections.abc import Mapping

from pgarcade.envs.games.shipped_levels import LEVELS, level_name


def as_typed(name: str, value: object) -> str:
    """A rule's value on one line, as --env-arg takes it."""
    if name == "level":
        return level_name(value) or "/".join(str(value).split())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value)


def level_sentence(rules: Mapping[str, object]) -> str:
    """What to look for on a shipped level, or "" on any other."""
    name = level_name(rules.get("level"))
    if name is None:
        return ""
    return f"The level {name}: {LEVELS[name].look_for}"


def treasure_sentence(share: float) -> str:
    return f"Its exact chance of reaching the treasure is {share:.1%}."
