"""The recipe and the settings of the run that the picker will start."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from pgarcade.app.tui.draw.lines import TextLine, span
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.formula import formula
from pgarcade.data.settings.layers import default_recipe
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.resolve import resolve
from pgarcade.data.settings.spec import SETTINGS, clean
from pgarcade.errors import UsageError
from pgarcade.render.palette import Palette

FIELDS = {
    "seed": "seed", "gamma": "γ", "lr": "rate", "entropy": "entropy", "envs": "games",
    "reward_offset": "offset",
}  # fmt: skip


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

    @property
    def recipe(self) -> str:
        return self._chosen or (default_recipe(self.info) if self.info else "ppo")

    def options(self) -> dict[str, Any]:
        typed = {field.id: field.value.strip() or None for field in self.query(Input) if field.id}
        return clean({**typed, "recipe": self._chosen})

    def turn_recipe(self, by: int) -> None:
        names = list(RECIPES)
        self._chosen = names[(names.index(self.recipe) + by) % len(names)]
        self.describe(self.info)

    def describe(self, info: EnvInfo | None) -> None:
        self.info = info  # first, since the default recipe is the game's
        recipe, objection = RECIPES[self.recipe], ""
        try:
            spec = resolve({"recipe": self.recipe}, info) if info else None
        except UsageError as error:
            spec, objection = None, str(error).partition(". ")[0]
        for field in self.query(Input):
            field.placeholder = f"{getattr(spec, field.id):g}" if spec and field.id else ""

        def draw(width: int, height: int, colours: Palette) -> list[TextLine]:
            name = span(f"◀ {self.recipe} ▶", colours.accent, bold=True)
            lesson = span(objection or recipe.lesson, colours.alert if objection else colours.muted)
            weight = span(f"   {formula(spec)}" if spec else "")
            return [[span("recipe ", colours.muted), name, weight], [span(" " * 7), lesson]]

        self.draw("recipe", draw)
