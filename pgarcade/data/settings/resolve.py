"""From the few options that a person gives to a whole RunSpec. docs/defaults.md is its guide.

A setting takes the person's value, or else its dependent default (`dependent.py`), or else that of
the last layer to name it (`layers.py`).
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pgarcade.data.settings.dependent import DEPENDENT, Circumstances, in_whole_episodes
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.layers import (
    default_picture_size,
    default_recipe,
    layers,
    merged,
    tuned,
)
from pgarcade.data.settings.limits import check_limits
from pgarcade.data.settings.recipes import RECIPES, parts_brought
from pgarcade.data.settings.spec import RunSpec, clean, only
from pgarcade.errors import UsageError


class Default(NamedTuple):
    value: Any
    source: str  # its layer or, for a dependent default, the reason


def resolve(options: Mapping[str, Any], info: EnvInfo, rivals: Collection[str] = ()) -> RunSpec:
    """Fill in whatever `options` leave out, and check the whole. `rivals` are raced against it."""
    given = only(RunSpec, clean(options))
    settings = {name: default.value for name, default in defaults(given, info, rivals).items()}
    settings |= given
    settings |= {"env": info.name, "endless": info.endless}  # as the environment itself says
    spec = RunSpec(**settings)

    if spec.conv and not info.sees_pixels:
        raise UsageError("conv needs a picture. Add --observe pixels, or leave conv out.")
    if info.sees_pixels and spec.hidden and not spec.conv:
        raise UsageError("A policy that sees pixels needs a convolution, such as conv 32:4:2.")
    for stage in spec.stages():
        check_limits(stage, _resized(info, spec.picture_size))
    return spec


def defaults(
    given: Mapping[str, Any], info: EnvInfo, rivals: Collection[str] = ()
) -> dict[str, Default]:
    """The value that each setting takes beside these options, unless it is one of them."""
    recipe = given.get("recipe", default_recipe(info))
    device = given.get("device", "auto")
    picture_size = given.get("picture_size", default_picture_size(info, device))
    stack = layers(_resized(info, picture_size), recipe, device, rivals)

    found = {}
    for layer in stack:
        for name, value in layer.settings.items():
            found[name] = Default(value, layer.source)

    usual = merged(stack)
    in_force = usual | dict(given)
    for name, dependent in DEPENDENT.items():
        value = dependent.default(Circumstances(usual, in_force, rivals))
        if value != usual[name]:
            found[name] = Default(value, dependent.reason)
        in_force[name] = given.get(name, value)
    return found


def sources(spec: RunSpec, info: EnvInfo) -> dict[str, str | None]:
    """Where each of a run's settings comes from. None marks one that is not at its default."""
    settings = spec.to_dict()
    found: dict[str, str | None] = dict.fromkeys(settings)
    for name, default in defaults(settings, info).items():
        if settings[name] == default.value:
            found[name] = default.source
    return found


def with_recipe(settings: Mapping[str, Any], now: RunSpec, info: EnvInfo) -> dict[str, Any]:
    """Changes to a run under way, with the parts that another recipe brings.

    It brings none of its tuning, so that what happens next is the recipe's doing.
    """
    recipe = settings.get("recipe", now.recipe)
    brought = {}
    if recipe != now.recipe:
        untuned = tuned(info, recipe, rivals=RECIPES)  # no tuning is shared by every recipe
        brought = {name: untuned[name] for name in parts_brought(now.recipe, recipe)}

    advantage = settings.get("advantage", now.advantage)
    if advantage and not info.endless and (brought or advantage != now.advantage):
        brought["credit"] = in_whole_episodes(brought.get("credit", now.credit))
    return brought | dict(settings)


def _resized(info: EnvInfo, picture_size: int) -> EnvInfo:
    """Atari's picture size has a default of its own, which was unknown when it was described."""
    if not (info.heavy and info.sees_pixels and picture_size):
        return info
    frames = info.shape[-1]
    return replace(info, shape=(picture_size, picture_size, frames))
