"""The commands of every live mode: the pause, the focus, and how the games are shown."""

from pgarcade.app.modes.commands.command import Command
from pgarcade.app.modes.commands.conditions import is_live, is_paused
from pgarcade.app.modes.game import GameMode
from pgarcade.app.modes.race import RaceMode


def _has_other_games(mode: GameMode) -> bool:
    return isinstance(mode, RaceMode) or len(mode.shown) > 1


def _has_pictures(mode: GameMode) -> bool:
    return mode.medium.has_pictures


def _is_learning_live(mode: GameMode) -> bool:
    return mode.learns and not mode.paused


PAUSING: list[Command[GameMode]] = [
    Command(
        GameMode,
        name="pause",
        keys="space",
        help="Pause and inspect",
        act=lambda mode: mode.set_paused(True),
        when=is_live,
        label="inspect",
    ),
    Command(
        GameMode,
        name="resume",
        keys="space",
        help="Resume",
        act=lambda mode: mode.set_paused(False),
        when=is_paused,
        label="resume",
    ),
]

FOCUS: list[Command[GameMode]] = [
    Command(
        GameMode,
        name="next-game",
        keys="tab",
        help="The next runner, or the other game",
        act=lambda mode: mode.turn_focus(1),
        when=_has_other_games,
        label="next",
        featured=is_live,
    ),
    Command(
        GameMode,
        name="previous-game",
        keys="shift+tab",
        help="The runner before",
        act=lambda mode: mode.turn_focus(-1),
        when=_has_other_games,
    ),
]

SCREEN: list[Command[GameMode]] = [
    Command(
        GameMode,
        name="slower",
        keys="-",
        help="A slower pace",
        act=lambda mode: mode.screen.change_pace(-1),
        label="pace",
        featured=_is_learning_live,
    ),
    Command(
        GameMode,
        name="faster",
        keys="+ =",
        help="A faster pace",
        act=lambda mode: mode.screen.change_pace(1),
        label="pace",
        featured=_is_learning_live,
    ),
    Command(
        GameMode,
        name="saliency",
        keys="x",
        help="The pixels that the choice depends on",
        act=lambda mode: mode.screen.toggle_saliency(),
        when=_has_pictures,
    ),
    Command(
        GameMode,
        name="grid",
        keys="g",
        help="One copy, or a grid of them",
        act=lambda mode: mode.screen.toggle_grid(),
        when=_has_pictures,
    ),
    Command(
        GameMode,
        name="picture",
        keys="v",
        help="Swap the game's picture and what the policy sees",
        act=lambda mode: mode.screen.toggle_picture(),
        when=_has_pictures,
    ),
]
