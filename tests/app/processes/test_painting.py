"""Painting the maze with a real mouse, in a real window."""

import numpy as np

from tests.helpers import wait

# In a window of 1024×720.
BOARD_CORNER = (199, 128)
CELL = 58


def middle_of(row, column):
    x, y = BOARD_CORNER
    return x + CELL * column + CELL // 2, y + CELL * row + CELL // 2


def is_grey(display, row, column):
    """As a wall is, where the floor is blue."""
    x, y = middle_of(row, column)
    patch = np.asarray(display.grab().crop((x - 20, y - 20, x + 20, y + 20)))
    red, _, blue = np.median(patch[..., :3], axis=(0, 1))
    return red > 80 and blue - red < 40


def test_a_drag_builds_a_wall_in_a_pause_and_one_key_undoes_it(display, terminal, home):
    terminal.start("watch", "maze", "--env-arg", "level=empty", "--envs", "16")
    terminal.see("reaches the treasure")
    terminal.press("Space")
    terminal.see("paused")
    window = wait(display.window)
    display("windowmove", "--sync", window, 0, 0)

    def drag_shows():
        display("mousemove", *middle_of(3, 1), "mousedown", 1, "mousemove", *middle_of(3, 5))
        return is_grey(display, 3, 3)

    wait(drag_shows)
    display("mouseup", 1)
    display.press("K")
    (saved,) = wait(lambda: list((home / "levels").glob("*.txt")))
    assert saved.read_text().split()[3] == ".#####.."
    display.press("z")
    wait(lambda: not is_grey(display, 3, 3))
