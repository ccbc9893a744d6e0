"""A game's rules, its presets and a change of either, in a few plain words."""

from pgarcade.envs.games import level as cells
from pgarcade.envs.games.level import CELL_NAMES, Level, every_cell
from pgarcade.envs.games.rules import Preset, Rules
from pgarcade.envs.games.shipped_levels import level_name
from pgarcade.text import score

REWARD_ENDING = "_reward"
PAINTED = {
    cells.WALL: "a wall",
    cells.TREASURE: "treasure moved",
    cells.START: "start moved",
    cells.COIN: "a coin",
    cells.LAVA: "lava",
    cells.PAD: "pads",
}


def is_reward(name: str) -> bool:
    return name.endswith(REWARD_ENDING)


def name_in_words(name: str) -> str:
    return name.replace("_", " ")


def value_in_words(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float) and is_reward(name):
        return score(value)
    return f"{value:g}"


def presets_of(rules: Rules) -> tuple[Preset, ...]:
    """A game that has none of its own gets two, made from its rewards."""
    if rules.presets:
        return rules.presets
    usual = type(rules)().values()
    rewards = {name: value for name, value in usual.items() if isinstance(value, float)}
    rewards = {name: value for name, value in rewards.items() if is_reward(name)}
    return (
        Preset("turn every reward upside down", {name: -paid for name, paid in rewards.items()}),
        Preset("pay nothing at all", dict.fromkeys(rewards, 0.0)),
    )


def is_in_force(preset: Preset, rules: Rules) -> bool:
    return all(getattr(rules, name) == value for name, value in preset.changes.items())


def change_in_words(before: Rules, after: Rules) -> str:
    changed = [name for name, new in after.values().items() if new != getattr(before, name)]
    for preset in presets_of(after):
        if is_in_force(preset, after) and set(changed) <= set(preset.changes):
            return preset.words
    if len(changed) > 1:
        return "new rules"
    (name,) = changed
    value = getattr(after, name)
    if name == "level":
        return _painting_in_words(getattr(before, name), value)
    return f"{name_in_words(name)} {value_in_words(name, value)}"


def _painting_in_words(before: str, after: str) -> str:
    old = Level.parse(before)
    new = Level.parse(after)
    repainted = [cell for cell in every_cell() if old[cell] != new[cell]]
    added = {new[cell] for cell in repainted} - {cells.FLOOR}
    removed = {old[cell] for cell in repainted}
    name = level_name(after)
    if not added and len(removed) == 1:
        return f"{CELL_NAMES[removed.pop()]} erased"
    if name:
        return f"level {name}"
    if len(added) == 1:
        return PAINTED.get(added.pop(), "a new level")
    return "a new level"
