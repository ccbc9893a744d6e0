"""The least and the most that each array of a game's state holds between steps.

A saved game is held to these, because the games index by their state without checking it.
"""

from pgarcade.envs.games import breakout, catch, dodge, pong, slalom, snake
from pgarcade.envs.games.base import SIZE

_DIRECTION = (-1, 1)

RANGES: dict[str, dict[str, tuple[float, float]]] = {
    "catch": {
        "paddle": (1, SIZE - 2),
        "row": (0, catch.FLOOR - 1),
        "column": (0, SIZE - 1),
        "landed": (0, catch.FRUIT - 1),
    },
    "pong": {
        **dict.fromkeys(("paddle", "opponent"), (pong.TOP + 1, pong.BOTTOM - 1)),
        **dict.fromkeys(("won", "lost"), (0, pong.POINTS - 1)),
        **dict.fromkeys(("dx", "dy"), _DIRECTION),
        "x": (1, pong.RIGHT - 1),
        "y": (pong.TOP, pong.BOTTOM),
        "age": (0, pong.TIME_LIMIT - 1),
    },
    "snake": {
        **dict.fromkeys(("body", "head", "fruit", "length"), (0, snake.CELLS - 1)),
        "heading": (0, len(snake.OPPOSITE) - 1),
        "hunger": (0, snake.HUNGER_LIMIT - 1),
    },
    "breakout": {
        **dict.fromkeys(("dx", "dy"), _DIRECTION),
        "bricks": (False, True),
        "paddle": (1, SIZE - 2),
        "x": (0, SIZE - 1),
        "y": (0, breakout.FLOOR - 1),
        "left": (1, breakout.ROWS * breakout.COLUMNS),
        "idle": (0, breakout.IDLE_LIMIT - 1),
    },
    "dodge": {"sky": (dodge.EMPTY, dodge.ROCK), "ship": (0, dodge.SIDE - 1)},
    "slalom": {
        "skier": (0, SIZE - 1),
        "row": (slalom.SKIER_ROW + 1, SIZE - 1),
        "gate": (slalom.FLAG, SIZE - 1 - slalom.FLAG),
        "passed": (0, slalom.GATES - 1),
    },
}
