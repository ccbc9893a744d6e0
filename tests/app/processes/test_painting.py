"""Painting the maze with a real mouse, in a real window."""

import numpy as np

from tests.helpers import wait

# In a window of 1024×720.
BOARD_CORNER = (199, 128)
CELL = 56


def middle_of(row, column):
    x, y = BOARD_CORNER
    return x + CELL * column + CELL // 2, y + CELL * row + CELL // 2


def colour_of(display, row, column):
    x, y = middle_of(row, column)
    patch = np.asarray(display.grab().crop((x - 20, y - 20, x + 20, y + 20)))
    return np.median(patch[..., :3], axis=(0, 1))


def is_grey(display, row, column):
    """As a wall is, where the floor is blue."""
    red, _, blue = colour_of(display, row, column)
    return red > 80 and blue - red < 40


def shows_the_treasure(display):
    red, _, blue = colour_of(display, 7, 7)
    return red > 2 * blue


def is_in_the_corner(display):
    return "Position: 0,0 " in display("getwindowgeometry", display.window())


def test_a_drag_builds_a_wall_in_a_pause_and_one_key_undoes_it(display, terminal, home):
    terminal.start("watch", "maze", "--env-arg", "level=empty", "--envs", "16")
    terminal.see("reaches the treasure")
    terminal.press("Space")
    terminal.see("paused")

    def is_drawn_in_the_corner():
        """SDL may open its window afresh, in the middle, as it first draws."""
        display("search", "--onlyvisible", "--class", "pgarcade", "windowmove", 0, 0)
        return shows_the_treasure(display) and is_in_the_corner(display)

    wait(is_drawn_in_the_corner)  # a press on a blank window begins no stroke

    display("mousemove", *middle_of(3, 1), "mousedown", 1, "mousemove", *middle_of(3, 5))
    wait(lambda: is_grey(display, 3, 3))
    display("mouseup", 1)
    display.press("K")
    (saved,) = wait(lambda: list((home / "levels").glob("*.txt")))
    assert saved.read_text().split()[3] == ".#####.."
    display.press("z")
    wait(lambda: not is_grey(display, 3, 3))
