"""The controls that change a game under its policy, as the window and the terminal show them."""

from dataclasses import dataclass, replace

from pgarcade.data.targets import BoardCell, Target


@dataclass(frozen=True)
class Control:
    """A button."""

    words: str
    target: Target
    key: str = ""  # that does the same
    is_on: bool = False  # it is the brush in hand, or a preset that is in force
    is_focused: bool = False  # the arrow keys are on it
    is_enabled: bool = True


@dataclass(frozen=True)
class RuleRow:
    """A rule, with a `RuleButton` on each side of its value."""

    name: str
    words: str  # a short label
    value: str
    is_changed: bool  # from the start of the run
    is_focused: bool = False


@dataclass(frozen=True)
class WorldControls:
    is_open: bool  # the rules and the presets are on show. If not, only the brushes and actions are
    rules: tuple[RuleRow, ...] = ()
    presets: tuple[Control, ...] = ()
    levels: tuple[Control, ...] = ()
    brushes: tuple[Control, ...] = ()  # none, unless the game is paintable
    actions: tuple[Control, ...] = ()  # such as undo and freeze
    is_frozen: bool = False
    remark: str = ""  # such as that there is no route
    hint: str = ""  # what to try, or what to look for on a shipped level. Nothing is wrong

    level: str = ""  # the maze as it now stands, with any stroke that is under way
    is_painting: bool = False  # a stroke is under way
    cursor: BoardCell | None = None  # where the keys paint
    opened_cell: BoardCell | None = None  # whose term of the theorem is on show

    # Where a person has dragged them, in a paused game of Catch.
    fruit: BoardCell | None = None
    basket: int | None = None

    def without_buttons(self) -> "WorldControls":
        """For a picture that nobody can press."""
        return replace(self, is_open=False, brushes=(), actions=(), presets=(), remark="", hint="")
