"""A better view of an Atari game: only its playfield, with a lamp for the joystick.

The score's digits are the largest shapes on Pong's screen, and say nothing of how to move. The
joystick says much. An action shows in the picture only some frames later, and a sticky one carries
over into the next step. So the policy is shown which way it last pushed, as any player knows.
"""

import numpy as np

SCREEN_HEIGHT = 210
SCREEN_WIDTH = 160
TOPS = {"pong": 34}  # the screen's row at which a game's playfield starts. It is square
NO_ACTION = -1  # before an episode's first choice
LAMP_WIDTH = 2  # pixels, from the left edge
LIT = 255


class Playfield:
    def __init__(self, game: str, size: int) -> None:
        # The whole screen is shrunk to this height, so that the playfield's is `size`.
        self.screen_height = round(size * SCREEN_HEIGHT / SCREEN_WIDTH)
        first_row = round(TOPS[game] * self.screen_height / SCREEN_HEIGHT)
        self.rows = slice(first_row, first_row + size)


class Lamps:
    """One for each way that the joystick can point. The button has none, as it moves nothing."""

    def __init__(self, actions: tuple[str, ...], size: int) -> None:
        directions = [action.removesuffix("fire") or "noop" for action in actions]
        distinct = list(dict.fromkeys(directions))
        places = np.array([distinct.index(direction) for direction in directions])
        self._row_of_action = ((places + 0.5) * size / len(distinct)).astype(int)

    def light(self, stacks: np.ndarray, actions: np.ndarray) -> None:
        """`stacks` is [copy, row, column, frame]. `actions`, [copy, frame], led to those frames."""
        copies, frames = np.nonzero(actions != NO_ACTION)
        rows = self._row_of_action[actions[copies, frames]]
        stacks[copies, rows, :LAMP_WIDTH, frames] = LIT
