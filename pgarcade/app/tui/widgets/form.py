"""The recipe and the settings of the run that the picker will start."""

from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label

from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import formula
from pgarcade.data.settings.layers import default_recipe
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import SETTINGS, RunSpec, clean
from pgarcade.envs.games.level import level_text
from pgarcade.envs.games.shipped_levels import DEFAULT_LEVEL, LEVELS
from pgarcade.errors import UsageError
from pgarcade.render.lines import TextLine, span
from pgarcade.render.palette import Palette

# The settings that the form has a field for, and each field's label.
FIELDS = {
    "seed": "seed",
    "gamma": "γ",
    "lr": "rate",
    "entropy": "entropy",
    "envs": "games",
    "reward_offset": "offset",
}


class Form(Panes):
    """An empty field shows its default, greyed."""

    info: EnvInfo | None = None
    _chosen: str | None = None  # None follows each game's own default

    def compose(self) -> ComposeResult:
        self.border_title = "Settings: ← → change the recipe"
        yield Canvas("recipe")
        with Horizontal():
            for name, label in FIELDS.items():
                yield Label(label)
                yield Input(id=name, compact=True, max_length=20, tooltip=SETTINGS[name]["help"])
        with Horizontal(id="levels"):
            yield Label("level")
            yield Input(
                id="level",
                placeholder=DEFAULT_LEVEL,
                suggester=SuggestFromList(LEVELS, case_sensitive=False),
                compact=True,
            )
            others = [name for name in LEVELS if name != DEFAULT_LEVEL]
            yield Label(f"or {', '.join(others)}, or a file")

    @property
    def recipe(self) -> str:
        if self._chosen:
            return self._chosen
        if self.info:
            return default_recipe(self.info)
        return "ppo"

    def _field(self, name: str) -> Input:
        return self.get_widget_by_id(name, Input)

    def options(self) -> dict[str, Any]:
        """What was typed and chosen. None leaves a setting to its default."""
        typed: dict[str, str | None] = {}
        for name in FIELDS:
            text = self._field(name).value.strip()
            typed[name] = text if text else None
        return clean({**typed, "recipe": self._chosen}) | self._level_option()

    def _level_option(self) -> dict[str, Any]:
        """Its field shows only for a game that has levels."""
        typed = self._field("level").value.strip()
        if not typed or not self.has_class("has-levels"):
            return {}
        return {"env_args": {"level": level_text("level", typed)}}

    def turn_recipe(self, by: int) -> None:
        names = list(RECIPES)
        place = names.index(self.recipe) + by
        self._chosen = names[place % len(names)]
        self.describe(self.info)

    def describe(self, info: EnvInfo | None) -> None:
        self.info = info  # first, since the default recipe is the game's
        self.set_class(info is not None and info.paintable, "has-levels")
        defaults = None
        objection = ""
        if info:
            try:
                defaults = resolve({"recipe": self.recipe}, info)
            except UsageError as error:
                objection, _, _ = str(error).partition(". ")  # its first sentence
        for name in FIELDS:
            self._field(name).placeholder = f"{getattr(defaults, name):g}" if defaults else ""
        self.draw("recipe", partial(_recipe, self.recipe, defaults, objection))


def _recipe(
    name: str, defaults: RunSpec | None, objection: str, width: int, height: int, colours: Palette
) -> list[TextLine]:
    """Its name and formula, above what it teaches or why it does not suit the game."""
    label = "recipe "
    first = [span(label, colours.muted), span(f"◀ {name} ▶", colours.accent, bold=True)]
    if defaults:
        first.append(span(f"   {formula(defaults)}"))
    if objection:
        remark = span(objection, colours.alert)
    else:
        remark = span(RECIPES[name].lesson, colours.muted)
    return [first, [span(" " * len(label)), remark]]
