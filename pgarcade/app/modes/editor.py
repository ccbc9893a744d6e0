"""The controls that change a built-in game while a mode shows it. Every live mode has these."""

from collections.abc import Callable
from typing import NamedTuple

from pgarcade.app.modes.easel import BRUSHES, LOOK, CatchHand, Easel
from pgarcade.app.modes.rulebook import Rulebook, differences
from pgarcade.app.modes.rules_panel import RulesPanel
from pgarcade.data.targets import (
    BoardCell,
    BrushButton,
    CommandButton,
    LevelButton,
    Pointed,
    PresetButton,
    RuleButton,
    Target,
)
from pgarcade.envs.games import level as cells
from pgarcade.envs.games.level import Level
from pgarcade.envs.games.shipped_levels import DEFAULT_LEVEL, LEVELS
from pgarcade.errors import PgarcadeError
from pgarcade.render.world import Control, WorldControls
from pgarcade.runs.store import files, library

HOW_TO_PAINT = "Drag on the maze to build a wall across the route, and watch the arrows turn."
WHAT_NEXT = "Now drag the treasure somewhere else, or paint a few pads to make it cheat."
HOW_TO_JUDGE = "Set its score beside how often it reaches the treasure. Undo takes a change back."
HOW_TO_WALK = "Walk with the arrow keys, or drag on the maze to change it."
HOW_TO_TEST = "This policy has stopped learning. Drag on the maze, and see whether it copes."
BRUSH_HINTS = {
    cells.PAD: "A pad pays each time that it is entered. Paint two side by side, near its way.",
    cells.TREASURE: "Click to move the treasure. Freeze first, to see what it has really learned.",
    LOOK: "Click a cell to see its term of the policy gradient theorem.",
}
HOW_TO_USE_KEYS = "The arrows move the cursor, enter paints, and B takes the next brush."


class Action(NamedTuple):
    """A command that also has a button."""

    command: str
    key: str
    words: str


RULES = Action("rules", key="l", words="rules")
UNDO = Action("undo", key="z", words="undo")
FREEZE = Action("freeze", key="i", words="freeze")
PLAY_LEVEL = Action("play-yourself", key="y", words="play it")
SAVE_LEVEL = Action("save-level", key="K", words="save level")


class Editor:
    def __init__(
        self,
        rulebook: Rulebook,
        paintable: bool,
        tell: Callable[[str], None],
        play_by_hand: Callable[[], None] | None,
    ) -> None:
        """`play_by_hand` lets the person play under these rules. It is None if they already do."""
        self.rulebook = rulebook
        self.paintable = paintable
        self.panel = RulesPanel(rulebook, has_levels=paintable)
        self.easel = Easel()
        self.catch_hand = CatchHand()
        self.play_by_hand = play_by_hand
        self._tell = tell
        self._news = ""  # for the window, which shows no notices. It lasts until the next press
        self._news_is_about = rulebook.rules

    @property
    def level(self) -> Level:
        return Level.parse(str(self.rulebook.rules.values()["level"]))

    def point(self, pointed: Pointed) -> None:
        try:
            match pointed:
                case Pointed("press", target) if target:
                    self._news = ""
                    self._press(target, looks=pointed.is_secondary)
                case Pointed("move", BoardCell() as cell):
                    self.easel.drag(cell)
                case Pointed("release"):
                    self._end_stroke()
        except PgarcadeError as error:
            self._say(str(error))

    def _press(self, target: Target, looks: bool) -> None:
        match target:
            case BoardCell() if self.paintable:
                self.easel.press(self.level, target, looks)
            case BrushButton(kind):
                self.easel.take(kind)
            case RuleButton() | PresetButton() | LevelButton():
                self.panel.press(target)
            case CommandButton(RULES.command):
                self.toggle_panel()
            case CommandButton(UNDO.command):
                self.rulebook.undo()
            case CommandButton(FREEZE.command):
                self.rulebook.toggle_frozen()
            case CommandButton(PLAY_LEVEL.command) if self.play_by_hand:
                self.play_by_hand()
            case CommandButton(SAVE_LEVEL.command):
                self.save_level()

    def _end_stroke(self) -> None:
        painted = self.easel.lift()
        if painted:
            self.rulebook.change({"level": painted.text})

    def paint(self, cell: BoardCell) -> None:
        """A stroke of one cell."""
        self.easel.press(self.level, cell)
        self._end_stroke()

    def toggle_panel(self) -> None:
        """The arrow keys serve the panel or the cursor, and so only one is on at a time."""
        self.panel.is_open = not self.panel.is_open
        self.easel.cursor = None

    def toggle_cursor(self) -> None:
        self.easel.toggle_cursor()
        self.panel.is_open = False

    def back(self) -> bool:
        """Put away the innermost thing that is open. Returns whether anything was."""
        if self.panel.is_open:
            self.panel.is_open = False
        elif self.easel.opened_cell:
            self.easel.opened_cell = None
        elif self.easel.cursor:
            self.easel.cursor = None
        else:
            return False
        return True

    def save_level(self) -> None:
        path = library.stamped("levels", "level", ".txt")
        with files.replacing(path) as temporary:
            temporary.write_text(self.level.text, encoding="utf-8")
        self._say(f"Saved {path}")

    def _say(self, text: str) -> None:
        self._news = text
        self._news_is_about = self.rulebook.rules
        self._tell(text)

    def controls(self) -> WorldControls:
        level = None
        brushes = []
        if self.paintable:
            level = self.easel.wet or self.level
            for kind, words in BRUSHES.items():
                brushes.append(Control(words, BrushButton(kind), is_on=kind == self.easel.brush))
        return WorldControls(
            is_open=self.panel.is_open,
            rules=self.panel.rule_rows(),
            presets=self.panel.preset_controls(),
            levels=self.panel.level_controls(),
            brushes=tuple(brushes),
            actions=self._actions(),
            is_frozen=self.rulebook.is_frozen,
            remark=self._remark(level),
            hint=self._hint(),
            is_painting=self.easel.wet is not None,
            level=level.text if level else "",
            cursor=self.easel.cursor,
            opened_cell=self.easel.opened_cell,
            fruit=self.catch_hand.fruit,
            basket=self.catch_hand.basket,
        )

    def _actions(self) -> tuple[Control, ...]:
        """Until a person opens the rules, a game that is not painted has only that one button."""
        rulebook = self.rulebook
        is_open = self.panel.is_open
        buttons = [_button(RULES, is_on=is_open)]
        if self.paintable or is_open or rulebook.can_undo:
            buttons.append(_button(UNDO, is_enabled=rulebook.can_undo))
        if rulebook.learns and (self.paintable or is_open or rulebook.is_frozen):
            buttons.append(_button(FREEZE, is_on=rulebook.is_frozen))
        if self.play_by_hand and is_open:
            buttons.append(_button(PLAY_LEVEL))
        if self.paintable and is_open:
            buttons.append(_button(SAVE_LEVEL))
        return tuple(buttons)

    def _remark(self, level: Level | None) -> str:
        if self._news and self._news_is_about == self.rulebook.rules:
            return self._news
        if not level:
            return ""
        return level.remark()

    def _hint(self) -> str:
        if self.easel.cursor:
            return HOW_TO_USE_KEYS
        if not self.paintable:
            return ""
        if not self.play_by_hand:
            return HOW_TO_WALK
        if not self.rulebook.learns:
            return HOW_TO_TEST
        name = self.panel.level_name
        if name and name != DEFAULT_LEVEL:
            return LEVELS[name].look_for
        if self.easel.brush in BRUSH_HINTS:
            return BRUSH_HINTS[self.easel.brush]
        if set(differences(self.rulebook.first_rules, self.rulebook.rules)) - {"level"}:
            return HOW_TO_JUDGE
        if name:
            return HOW_TO_PAINT
        return WHAT_NEXT


def _button(action: Action, is_on: bool = False, is_enabled: bool = True) -> Control:
    target = CommandButton(action.command)
    return Control(action.words, target, key=action.key, is_on=is_on, is_enabled=is_enabled)
