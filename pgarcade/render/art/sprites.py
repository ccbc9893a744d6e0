"""The characters and the scenery, as shapes around the origin. A unit is one of a game's pixels."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import Box, Dots, Line, Polygon, Rect, Sprite

Part = Rect | Line | Polygon | Dots
INK, WHITE, RED, GREEN, GOLD = "#171430", "#ffffff", "#f0405a", "#4fdc8f", "#ffd84a"
BRICKS = ("#f0508c", "#a879f5", "#4fdc8f")


def slab(colour: str, x: float, y: float, width: float, height: float, radius: float = 0) -> Rect:
    return Rect(Box(x - width / 2, y - height / 2, width, height), colour, radius)


def discs(colour: str, radius: float, *xy: float) -> Dots:
    return Dots(np.reshape(xy or (0, 0), (-1, 2)), colour, radius)


def polygon(colour: str, *xy: float) -> Polygon:
    return Polygon(np.reshape(xy, (-1, 2)), colour)


def stroke(colour: str, width: float, *xy: float) -> Line:
    return Line(np.reshape(xy, (-1, 2)), colour, width)


def _sky(top: str, bottom: str) -> list[Part]:
    return [slab(mix(top, bottom, band / 7), 0, band, 16, 16 - 2 * band) for band in range(8)]


def _stars(colour: str, count: int, depth: float = 16) -> Dots:
    places = np.arange(1, count + 1)[:, None] * (0.7549, 0.5698) % 1  # evenly, with no pattern
    return Dots(places * (16, depth) - 8, colour, 0.05)


def _pine(x: float, y: float) -> list[Part]:
    return [
        polygon("#b9d3dc", x, y - 1 + k, x - 0.4 - k / 3, y + k, x + 0.4 + k / 3, y + k)
        for k in (0, 0.6)
    ]


def _paddle(colour: str, width: float, height: float) -> list[Part]:
    shine = slab(mix(colour, WHITE, 0.55), 0, 0, width - 0.55, height - 0.55, 0.12)
    return [slab(colour, 0, 0, width, height, 0.4), shine]


def _brick(colour: str) -> list[Part]:
    return [
        slab(colour, 0, 0, 1.88, 0.88, 0.14),
        slab(mix(colour, WHITE, 0.4), 0, -0.24, 1.6, 0.14),
    ]


# fmt: off
_APPLE: list[Part] = [
    stroke("#7a4a2a", 0.14, 0, -0.3, 0.1, -0.85),
    polygon(GREEN, 0.1, -0.6, 0.4, -0.98, 0.75, -0.85, 0.45, -0.55),
    discs(RED, 0.56, -0.17, 0.03, 0.17, 0.03), discs("#ffb3bd", 0.13, -0.36, -0.17),
]
BACKDROPS: dict[str, list[Part]] = {
    "catch": [
        *_sky("#1a1447", "#6b3a86"), _stars("#cfc6ff", 26, 11), discs("#fdf3d0", 0.9, 5.2, -3.6),
        discs("#3a2a68", 6, -4.5, 10.4, 5, 11.2), slab("#1e5c48", 0, 7.75, 16, 0.5),
        discs("#17604a", 1.25, *(n for x in range(-8, 9, 2) for n in (x - 1, -8.3))),
        discs("#238a60", 1.15, *(n for x in range(-8, 9, 2) for n in (x, -8.6))),
    ],
    "pong": [
        slab("#12263a", 0, 0, 16, 16), slab("#0a1524", 0, -7.5, 16, 1),
        slab("#4a6a88", 0, -7, 16, 0.1),
        discs("#1f3c58", 2.6, 0, 0.5), discs("#12263a", 2.45, 0, 0.5),
        *(slab("#4a6a88", 0, y + 0.5, 0.14, 0.55) for y in range(-7, 8)),
    ],
    "snake": [
        slab("#14352f", 0, 0, 16, 16),
        *(slab("#194139", x, y, 2, 2) for x in range(-7, 8, 2) for y in range(-7, 8,
            2) if (x + y) % 4),
    ],
    "breakout": [*_sky("#120d2e", "#2a1b55"), _stars("#6f62b0", 30)],
    "dodge": [
        *_sky("#07081c", "#221447"), _stars("#9d9fd8", 48),
        discs("#2b2160", 2.6, -5, 4.2), discs("#33286f", 2.1, -5.3, 3.9),
    ],
    "slalom": [
        *_sky("#f7fbff", "#d9e8f5"), *_pine(-7, -6.4), *_pine(7.1, -2), *_pine(-7.1, 1.5),
        *_pine(7, 6),
    ],
}
SPRITES: dict[str, list[Part]] = {
    **BACKDROPS,
    "apple": _APPLE,
    "basket": [
        polygon("#b9864e", -1.5, -0.75, 1.5, -0.75, 1.15, 0.42, -1.15, 0.42),
        *(stroke("#7d5530", 0.09, x, -0.7, 0.8 * x, 0.42) for x in (-1, -0.5, 0, 0.5, 1)),
        stroke("#7d5530", 0.08, -1.3, -0.1, 1.3, -0.1), slab("#e8c088", 0, -0.75, 3.2, 0.36, 0.18),
    ],
    "ball": [discs(WHITE, 0.46)],
    "trail": [discs("#7a7fb8", 0.28)],
    "bat": _paddle(GREEN, 0.8, 3),
    "rival": _paddle("#f0508c", 0.8, 3),
    "won": [discs(GREEN, 0.3)],
    "lost": [discs("#f0508c", 0.3)],
    "paddle": _paddle("#e4e6fa", 3, 0.8),
    **{f"brick{row}": _brick(colour) for row, colour in enumerate(BRICKS)},
    "shard": [polygon(BRICKS[1], -0.4, -0.2, 0.1, -0.3, 0, 0.15),
    polygon(BRICKS[2], 0.1, 0, 0.45, 0, 0.2, 0.35)],
    "body": [slab("#3cc47c", 0, 0, 2, 2, 0.65),
    polygon("#2a9a60", -0.45, 0, 0, -0.45, 0.45, 0, 0, 0.45)],
    "tail": [slab("#3cc47c", 0, 0, 1.6, 1.6, 0.7)],
    "head": [
        stroke(RED, 0.13, 0.9, 0, 1.3, 0, 1.55, -0.2, 1.3, 0, 1.55, 0.2),
        slab("#7df0ae", 0, 0, 2.1, 2.1, 0.85),
        discs(WHITE, 0.36, 0.2, -0.48, 0.2, 0.48), discs(INK, 0.18, 0.34, -0.48, 0.34, 0.48),
    ],
    "coin": [discs("#d9a514", 0.72), discs(GOLD, 0.58), slab("#d9a514", 0, 0, 0.18, 0.66, 0.09)],
    "rock": [
        polygon("#a83a58", -0.85, -0.2, -0.4, -0.8, 0.35, -0.85, 0.88, -0.2, 0.65, 0.6, 0,
            0.88, -0.7, 0.55),
        discs("#7a2640", 0.21, -0.25, -0.2, 0.35, 0.25), discs("#cf607c", 0.1, 0.25, -0.45),
    ],
    "ship": [
        polygon(GOLD, -0.25, 0.6, 0.25, 0.6, 0, 1.1),
        polygon(GREEN, 0, -0.4, 0.95, 0.8, 0, 0.5, -0.95, 0.8),
        polygon("#e4e6fa", 0, -1, 0.36, -0.3, 0.36, 0.62, -0.36, 0.62, -0.36, -0.3),
        discs(INK, 0.19, 0, -0.2),
    ],
    "flag": [slab(INK, 0, -0.5, 0.13, 1.9), polygon(RED, 0.06, -1.45, 1.1, -1, 0.06, -0.55)],
    "gate": [slab("#9db8cf", x / 2, 0.4, 0.26, 0.1) for x in range(-3, 4)],
    "skier": [
        *(stroke("#6b2a8c", 0.18, x, -0.5, x, 1.35) for x in (-0.27, 0.27)),
        *(stroke(INK, 0.07, 0.6 * x, -0.2, x, 0.6) for x in (-1, 1)),
        slab(INK, 0, 0.35, 0.72, 0.6, 0.15),
        slab("#12a56c", 0, -0.25, 1.2, 0.9, 0.38), discs("#f6cfae", 0.37, 0, -0.92),
        slab(RED, 0, -1.2, 0.76, 0.36, 0.17), slab(INK, 0, -0.92, 0.6, 0.17, 0.08),
    ],
    "praise": [polygon(DARK.up, 0, -0.4, 0.13, -0.13, 0.4, 0, 0.13, 0.13, 0, 0.4, -0.13, 0.13,
        -0.4, 0, -0.13, -0.13)],
    "blame": [discs(DARK.down, 0.2)],
}
# fmt: on


@lru_cache(maxsize=256)
def image_of(name: str, side: int, angle: int, smooth: bool) -> Image.Image:
    """A sprite for a game that is `side` pixels wide. Unsmoothed, it suits a terminal's cells."""
    reach = 8 if name in BACKDROPS else 2
    size = max(1, round(side * reach / 8))
    large = size * (2 if size > 200 else 5)
    image, scale = Image.new("RGBA", (large, large)), large / (2 * reach)
    pen = ImageDraw.Draw(image)

    def placed(points: ArrayLike) -> list[float]:
        return ((np.asarray(points) + reach) * scale).ravel().tolist()

    for part in SPRITES[name]:
        match part:
            case Rect(box, colour, radius):
                corners = placed([box.x, box.y, box.right, box.bottom])
                pen.rounded_rectangle(corners, radius * scale, colour)
            case Line(points, colour, width):
                pen.line(placed(points), colour, max(1, round(width * scale)), "curve")
            case Polygon(points, colour):
                pen.polygon(placed(points), colour)
            case Dots(points, colour, radius):
                for point in points:
                    pen.ellipse(placed([point - radius, point + radius]), colour)
    how = Image.Resampling.LANCZOS if smooth else Image.Resampling.NEAREST
    return image.rotate(-angle).resize((size, size), how)


def composed(sprites: Sequence[Sprite], side: int, smooth: bool = True) -> np.ndarray:
    """A whole picture, in RGB."""
    picture = Image.new("RGB", (side, side))
    for name, x, y, angle in sprites:
        image = image_of(name, side, round(angle), smooth)
        corner = round(x * side / 16 - image.width / 2), round(y * side / 16 - image.width / 2)
        picture.paste(image, corner, image)
    return np.asarray(picture)
