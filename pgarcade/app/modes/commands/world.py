"""The commands that change a built-in game: its rules, and the maze's level."""

from collections.abc import Callable

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.easel import BRUSHES
from pgarcade.app.modes.editor import FREEZE, PLAY_LEVEL, RULES, SAVE_LEVEL, UNDO, Editor
from pgarcade.app.modes.game import GameMode, show_board
from pgarcade.data.targets import BoardCell
from pgarcade.envs.games.level import MOVES, SIDE
from pgarcade.errors import UsageError


def _editor(mode: GameMode) -> Editor:
    assert mode.editor
    return mode.editor


def _has_rules(mode: GameMode) -> bool:
    return mode.editor is not None


def _is_paintable(mode: GameMode) -> bool:
    return mode.editor is not None and mode.editor.paintable


def _shows_rules(mode: GameMode) -> bool:
    return mode.editor is not None and mode.editor.panel.is_open


def _has_cursor(mode: GameMode) -> bool:
    return mode.editor is not None and mode.editor.easel.cursor is not None


def _is_editing(mode: GameMode) -> bool:
    return _shows_rules(mode) or (_is_paintable(mode) and not mode.paused)


def _can_freeze(mode: GameMode) -> bool:
    return _has_rules(mode) and mode.learns


def _can_play(mode: GameMode) -> bool:
    return mode.editor is not None and mode.editor.play_by_hand is not None


def _toggle_cursor(mode: GameMode) -> None:
    _editor(mode).toggle_cursor()
    show_board(mode)


def _paint_at_cursor(mode: GameMode) -> None:
    cursor = _editor(mode).easel.cursor
    if cursor:
        _editor(mode).paint(cursor)


def _paint_at(mode: GameMode, number: int) -> None:
    """35 is row 3, column 5. Both count from 1, as in a message about a level's file."""
    row, column = divmod(number, 10)
    if not (1 <= row <= SIDE and 1 <= column <= SIDE):
        raise UsageError(f"A cell is its row and then its column, from 11 to {SIDE}{SIDE}.")
    _editor(mode).paint(BoardCell(row - 1, column - 1))


def _take_brush(mode: GameMode, number: int) -> None:
    if not 1 <= number <= len(BRUSHES):
        raise UsageError(f"The brushes are numbered from 1 to {len(BRUSHES)}.")
    _editor(mode).easel.take(list(BRUSHES)[number - 1])


def _play_by_hand(mode: GameMode) -> None:
    play_by_hand = _editor(mode).play_by_hand
    if play_by_hand:
        play_by_hand()


def _in_panel(
    name: str, *, keys: str, help: str, label: str, act: Callable[[Editor], None]
) -> Command[GameMode]:
    return Command(
        GameMode,
        name=name,
        keys=keys,
        help=help,
        act=lambda mode: act(_editor(mode)),
        when=_shows_rules,
        label=label,
    )


def _cursor_key(direction: str) -> Command[GameMode]:
    return Command(
        GameMode,
        name=f"cursor-{direction}",
        keys=direction,
        help=f"Move the cursor {direction}",
        act=lambda mode: _editor(mode).easel.move_cursor(MOVES[direction]),
        when=_has_cursor,
        label="cursor",
    )


# While the panel or the cursor is on, these take the arrows and enter from every other command.
ARROWS: list[Command[GameMode]] = [
    _in_panel(
        "previous-rule",
        keys="up",
        help="The preset, rule or level above",
        label="choose",
        act=lambda editor: editor.panel.move_focus(-1),
    ),
    _in_panel(
        "next-rule",
        keys="down",
        help="The preset, rule or level below",
        label="choose",
        act=lambda editor: editor.panel.move_focus(1),
    ),
    _in_panel(
        "lower-rule",
        keys="left",
        help="Lower this rule",
        label="change",
        act=lambda editor: editor.panel.go_sideways(-1),
    ),
    _in_panel(
        "raise-rule",
        keys="right",
        help="Raise this rule",
        label="change",
        act=lambda editor: editor.panel.go_sideways(1),
    ),
    _in_panel(
        "choose",
        keys="enter",
        help="Apply this preset, or open this level",
        label="apply",
        act=lambda editor: editor.panel.press(editor.panel.focused),
    ),
    *(_cursor_key(direction) for direction in MOVES),
    Command(
        GameMode,
        name="paint-here",
        keys="enter",
        help="Paint the cell at the cursor",
        act=_paint_at_cursor,
        when=_has_cursor,
        label="paint",
    ),
]

CHANGES: list[Command[GameMode]] = [
    Command(
        GameMode,
        name=RULES.command,
        keys=RULES.key,
        help="The game's rules and presets, to change while it plays",
        act=lambda mode: _editor(mode).toggle_panel(),
        when=_has_rules,
        label=RULES.words,
        featured=_is_editing,
    ),
    Command(
        GameMode,
        name="paint",
        keys="P",
        help="Paint with the keys, or paint the cell given",
        act=_toggle_cursor,
        act_on_number=_paint_at,
        when=_is_paintable,
    ),
    Command(
        GameMode,
        name="brush",
        keys="B",
        help="The next brush, or the one given",
        act=lambda mode: _editor(mode).easel.next_brush(),
        act_on_number=_take_brush,
        when=_is_paintable,
        label="brush",
        featured=_has_cursor,
    ),
    Command(
        GameMode,
        name=UNDO.command,
        keys=UNDO.key,
        help="Undo the last change of the rules, or the last stroke",
        act=lambda mode: _editor(mode).rulebook.undo(),
        when=_has_rules,
    ),
    Command(
        GameMode,
        name=FREEZE.command,
        keys=FREEZE.key,
        help="Freeze learning and play on, or learn again",
        act=lambda mode: _editor(mode).rulebook.toggle_frozen(),
        when=_can_freeze,
    ),
    Command(
        GameMode,
        name="preset",
        keys="T",
        help="The first preset, or the one given: on or off",
        act=lambda mode: _editor(mode).panel.choose_preset(1),
        act_on_number=lambda mode, number: _editor(mode).panel.choose_preset(number),
        when=_has_rules,
    ),
    Command(
        GameMode,
        name="level",
        keys="O",
        help="The next shipped level, or the one given",
        act=lambda mode: _editor(mode).panel.next_level(),
        act_on_number=lambda mode, number: _editor(mode).panel.choose_level(number),
        when=_is_paintable,
    ),
    Command(
        GameMode,
        name=PLAY_LEVEL.command,
        keys=PLAY_LEVEL.key,
        help="Play under these rules yourself",
        act=_play_by_hand,
        when=_can_play,
    ),
    Command(
        GameMode,
        name=SAVE_LEVEL.command,
        keys=SAVE_LEVEL.key,
        help="Save the level as text",
        act=lambda mode: _editor(mode).save_level(),
        when=_is_paintable,
    ),
]
