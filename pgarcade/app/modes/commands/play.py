"""The keys of a game that a person plays. In a pause they belong to the inspector."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.conditions import is_live
from pgarcade.app.modes.play import PlayMode


def _game_key(key: str, *, name: str, help: str, label: str = "") -> Command[PlayMode]:
    return Command(
        PlayMode,
        name=name,
        keys=key,
        help=help,
        act=lambda mode: mode.press(key),
        when=is_live,
        label=label,
    )


_ARROWS = [
    _game_key(arrow, name=f"move-{arrow}", help=f"Move {arrow}", label="move")
    for arrow in ("left", "right", "up", "down")
]
_FIRE = _game_key("enter", name="fire", help="Fire, or play again")
_DIGITS = [
    _game_key(digit, name=f"action-{digit}", help=f"Take action {digit}") for digit in "123456789"
]
MOVES = [*_ARROWS, _FIRE, *_DIGITS]
