"""The conditions that the commands of several live modes share."""

from pgarcade.app.modes.game import GameMode


def is_paused(mode: GameMode) -> bool:
    return mode.paused


def is_live(mode: GameMode) -> bool:
    return not mode.paused
