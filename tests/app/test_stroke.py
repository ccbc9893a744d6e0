"""What one drag of a brush does to a level."""

import pytest

from pgarcade.app.modes.easel import Easel
from pgarcade.data.targets import BoardCell
from pgarcade.envs.games.level import Level


def painted(level, brush, *path):
    easel = Easel()
    easel.take(brush)
    easel.press(Level.parse(level.replace("/", "\n")), BoardCell(*path[0]))
    for cell in path[1:]:
        easel.drag(BoardCell(*cell))
    return "/".join(easel.lift().rows)


@pytest.mark.parametrize(
    ("level", "brush", "path", "expected"),
    [
        ("S..G/....", "#", [(1, 0), (1, 3)], "S..G/####"),  # a quick pointer leaves no gap
        ("S..G/#P##", "#", [(1, 0), (1, 2)], "S..G/.P.#"),  # it erases only its own kind
        ("S..G/....", "G", [(1, 0), (1, 1)], "S.../.G.."),
        ("S.??/....", "G", [(1, 1)], "S.../.G.."),
        ("S..G/....", "S", [(1, 2)], "...G/..S."),
        ("S..G/.#..", "#", [(0, 3), (1, 1), (1, 0)], "S.../G#.."),  # any brush carries it
        ("S..G/....", "#", [(0, 0)], "#..G/...."),
        (".SG", "#", [(0, 0), (0, 1)], "#SG"),  # the last of the floor stays
    ],
)
def test_a_stroke(level, brush, path, expected):
    assert painted(level, brush, *path) == expected
