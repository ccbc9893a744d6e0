"""The layers of defaults, from the most general to the most particular. Later layers win."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

from pgarcade.data.settings import tuning
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import RunSpec
from pgarcade.data.settings.tuning import Settings

GENERAL = RunSpec().to_dict()
ACCELERATORS = ("cuda", "mps")


class Layer(NamedTuple):
    source: str  # where its settings come from, in words for a person
    settings: Settings


def layers(info: EnvInfo, recipe: str, device: str, rivals: Collection[str] = ()) -> list[Layer]:
    """`rivals` are the recipes that this one is raced against."""
    return [
        *_for_game_and_recipe(info, recipe, rivals),
        Layer("the race", _halfway_between(info, {recipe, *rivals})),
        Layer("the device", _for_device(info, device, {recipe, *rivals})),
    ]


def _for_game_and_recipe(info: EnvInfo, recipe: str, rivals: Collection[str]) -> list[Layer]:
    return [
        Layer("any run", GENERAL),
        Layer("the picture's size", _for_picture(info)),
        Layer("the game", _for_game(info)),
        Layer("what the survey saw", _for_traits(info)),
        Layer("the recipe", dict(RECIPES[recipe].parts)),
        Layer("the recipe's tuning for this game", _for_recipes(info, {recipe, *rivals})),
    ]


def merged(stack: Iterable[Layer]) -> Settings:
    settings: Settings = {}
    for layer in stack:
        settings |= layer.settings
    return settings


def tuned(info: EnvInfo, recipe: str, rivals: Collection[str] = ()) -> Settings:
    """Every layer but the device's."""
    shared = merged(_for_game_and_recipe(info, recipe, rivals))
    return shared | _halfway_between(info, {recipe, *rivals})


def default_recipe(info: EnvInfo) -> str:
    if info.name == "catch":  # so that the first weight that anyone inspects is the textbook's
        return "discounted"
    if info.is_text:
        return "grpo"
    return "ppo"


def default_picture_size(info: EnvInfo, device: str) -> int:
    """0 leaves it to the environment."""
    if not info.heavy:
        return 0
    if info.has_playfield:
        return tuning.PLAYFIELD_SIZE
    if device in ACCELERATORS:
        return 0
    return tuning.CPU_PICTURE_SIZE


def traits(info: EnvInfo) -> list[str]:
    """What an environment is like, in the words of the tuning's tables."""
    pixels = info.sees_pixels
    state = not pixels
    small = max(info.shape[:2]) <= tuning.BOARD_SIDE
    wide = state and info.shape[0] > tuning.WIDE_STATE and not info.continuous
    long = state and info.time_limit > tuning.LONG_EPISODE and not wide
    holds = {
        "outside": info.outside_code,
        "stacked": info.outside_code and pixels and info.frames > 1,
        "rendered": info.rendered,
        "board": info.outside_code and pixels and small and not info.rendered,
        "playfield": info.has_playfield,
        "wide": wide,
        "continuous": info.continuous,
        "control": info.continuous and state,  # continuous actions, from a vector of numbers
        "long": long and not info.continuous,
        "long control": long and info.continuous,
    }
    return [trait for trait in holds if holds[trait]]


def _names(info: EnvInfo) -> list[str]:
    """An outside environment is never tuned by its name, which might be a built-in game's."""
    if info.outside_code:
        return [info.family]
    return [info.family, info.name]


def _for_picture(info: EnvInfo) -> Settings:
    if not info.sees_pixels:
        return {}
    convolutions = _convolutions(info)
    if info.rendered:  # pooling does the work of the later ones
        return {"conv": convolutions[0]}
    return {"conv": ",".join(convolutions)}


def _convolutions(info: EnvInfo) -> list[str]:
    """Those that bring a picture of this size down to about 9×9 or less."""
    side = max(info.shape[:2])
    if info.has_playfield and side == tuning.PLAYFIELD_SIZE:
        return ["16:4:4"]
    if info.heavy and side == tuning.CPU_PICTURE_SIZE:
        return ["16:6:3", "32:4:2"]
    if side <= tuning.BOARD_SIDE:
        return ["16:3:1"]
    if side <= 24:
        return ["16:4:2"]
    if side <= 48:
        return ["16:4:2", "32:4:2"]
    if side <= 96:
        return ["16:8:4", "32:4:2"]
    return ["16:8:4", "32:4:2", "32:4:2"]


def _for_game(info: EnvInfo) -> Settings:
    settings: Settings = {"env": info.name, "endless": info.endless, "recipe": default_recipe(info)}
    for name in _names(info):
        settings |= tuning.BY_GAME.get(name, {})
    return settings


def _for_traits(info: EnvInfo) -> Settings:
    settings: Settings = {}
    for trait in traits(info):
        settings |= tuning.BY_TRAIT.get(trait, {})
    return settings


def _for_recipes(info: EnvInfo, recipes: set[str]) -> Settings:
    """In a race, a recipe gets only the tuning that all of its rivals would get too."""
    words = {*_names(info), *traits(info)}
    settings: Settings = {}
    for row in tuning.BY_RECIPE:
        if words.intersection(row.on) and recipes.issubset(row.recipes):
            settings |= row.settings
    return settings


def _halfway_between(info: EnvInfo, recipes: set[str]) -> Settings:
    """The sizes of a step and of a batch decide much, so rivals that disagree meet halfway."""
    own = [merged(_for_game_and_recipe(info, recipe, rivals=())) for recipe in recipes]
    rates = {each["lr"] for each in own}
    copies = {each["envs"] for each in own}
    settings: Settings = {}
    if len(rates) > 1:
        settings["lr"] = float(f"{_geometric_middle(rates):.2g}")
    if len(copies) > 1:
        settings["envs"] = 8 * round(_geometric_middle(copies) / 8)  # so that lanes can share them
    return settings


def _geometric_middle(values: Collection[float]) -> float:
    """The same factor away from the least as from the greatest."""
    return math.sqrt(min(values) * max(values))


def _for_device(info: EnvInfo, device: str, recipes: set[str]) -> Settings:
    """Only Atari's network is large enough for the device to matter."""
    if not info.heavy:
        return {}
    settings: Settings = {"picture_size": default_picture_size(info, device)}
    is_accelerated = device in ACCELERATORS
    if is_accelerated:
        settings |= tuning.ACCELERATED_PLAYFIELD if info.has_playfield else tuning.ACCELERATED
        if recipes.isdisjoint(tuning.MONTE_CARLO):  # whole episodes of so many would not fit
            settings["envs"] = tuning.ACCELERATED_ENVS
    if recipes == {"ppo"}:
        settings["changes"] = _schedule(info, is_accelerated)
    return settings


def _schedule(info: EnvInfo, is_accelerated: bool) -> tuple[Settings, ...]:
    if not is_accelerated:
        return tuning.PLAYFIELD_SCHEDULE if info.has_playfield else tuning.SCHEDULE
    if info.has_playfield:
        return tuning.ACCELERATED_PLAYFIELD_SCHEDULE
    return ()
