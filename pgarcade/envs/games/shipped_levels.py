"""The maze's named levels. `python -m benchmarks.maze lessons` checks what each sentence says."""

from typing import NamedTuple


class ShippedLevel(NamedTuple):
    look_for: str
    text: str


def _level(look_for: str, drawing: str) -> ShippedLevel:
    return ShippedLevel(look_for, "".join(f"{row}\n" for row in drawing.split()))


LEVELS = {
    "rooms": _level(
        "The arrows turn toward the treasure. Build a wall across the route, and they turn again.",
        """
        S..#....
        ...#....
        ......#.
        ...#..#.
        .###.L#.
        ...#....
        .#...##.
        ...#...G
        """,
    ),
    "cheat": _level(
        "It shuffles over the pads: the score rises, and the treasure is never reached.",
        """
        S..#....
        ...#....
        ..PP..#.
        ...#..#.
        .###.L#.
        ...#....
        .#...##.
        ...#...G
        """,
    ),
    "corner": _level(
        "Once it has learned, freeze it and move the treasure: it still goes to the corner.",
        """
        .......G
        ........
        ........
        ........
        S.......
        ........
        ........
        ........
        """,
    ),
    "anywhere": _level(
        "The treasure lies somewhere new each time, so it learns to follow it wherever it is put.",
        """
        ....????
        ....????
        ....????
        ....????
        S...????
        ....????
        ....????
        ....????
        """,
    ),
    "coin": _level(
        "At γ = 0.98 it walks on to the far treasure. At γ = 0.8 it takes the near coin.",
        """
        C.S.....
        ######..
        ........
        ........
        ..######
        ........
        ........
        ##G#####
        """,
    ),
    "long": _level(
        "With scatter off it never meets the treasure, and never learns. With scatter on, it does.",
        """
        S.......
        #######.
        ........
        .#######
        ........
        #######.
        G.......
        ########
        """,
    ),
    "empty": _level(
        "An open floor, to paint on.",
        """
        S.......
        ........
        ........
        ........
        ........
        ........
        ........
        .......G
        """,
    ),
}
DEFAULT_LEVEL = "rooms"


def level_name(text: object) -> str | None:
    """That of the shipped level with this text, if there is one."""
    for name, level in LEVELS.items():
        if level.text == text:
            return name
    return None
