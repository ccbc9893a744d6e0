"""The characters and the scenery, as shapes around the origin. A unit is one of a game's pixels."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from pgarcade.render.palette import DARK, mix
from pgarcade.render.shapes import SCREEN_SIDE, Box, Dots, Line, Polygon, Rect, Sprite

Part = Rect | Line | Polygon | Dots
Place = tuple[float, float]
ORIGIN = (0, 0)
INK = "#171430"
WHITE = "#ffffff"
RED = "#f0405a"
GREEN = "#4fdc8f"
GOLD = "#ffd84a"
BRICKS = ("#f0508c", "#a879f5", "#4fdc8f")
SKY_BANDS = 8
# Multiples of these two numbers spread evenly over a square, with no pattern that the eye finds.
STAR_STRIDE = (0.7549, 0.5698)


def slab(colour: str, size: tuple[float, float], at: Place = ORIGIN, radius: float = 0) -> Rect:
    width, height = size
    return Rect(Box.around(at, width, height), colour, radius)


def discs(colour: str, radius: float, at: Sequence[Place] = (ORIGIN,)) -> Dots:
    return Dots(np.array(at), colour, radius)


def polygon(colour: str, corners: Sequence[Place]) -> Polygon:
    return Polygon(np.array(corners), colour)


def stroke(colour: str, points: Sequence[Place], width: float) -> Line:
    return Line(np.array(points), colour, width)


def _sky(top: str, bottom: str) -> list[Part]:
    """Each band reaches to the ground and is covered by the next, so that no seam shows."""
    bands: list[Part] = []
    for band in range(SKY_BANDS):
        colour = mix(top, bottom, band / (SKY_BANDS - 1))
        bands.append(slab(colour, size=(16, 16 - 2 * band), at=(0, band)))
    return bands


def _stars(colour: str, count: int, depth: float = 16) -> Dots:
    shares = np.outer(np.arange(1, count + 1), STAR_STRIDE) % 1
    return Dots(shares * (16, depth) - 8, colour, radius=0.05)


def _pine(x: float, y: float) -> list[Part]:
    tiers: list[Part] = []
    for drop in (0, 0.6):
        top = (x, y - 1 + drop)
        left = (x - 0.4 - drop / 3, y + drop)
        right = (x + 0.4 + drop / 3, y + drop)
        tiers.append(polygon("#b9d3dc", [top, left, right]))
    return tiers


def _paddle(colour: str, width: float, height: float) -> list[Part]:
    shine = slab(mix(colour, WHITE, 0.55), size=(width - 0.55, height - 0.55), radius=0.12)
    return [slab(colour, size=(width, height), radius=0.4), shine]


def _brick(colour: str) -> list[Part]:
    shine = slab(mix(colour, WHITE, 0.4), size=(1.6, 0.14), at=(0, -0.24))
    return [slab(colour, size=(1.88, 0.88), radius=0.14), shine]


_APPLE: list[Part] = [
    stroke("#7a4a2a", [(0, -0.3), (0.1, -0.85)], width=0.14),
    polygon(GREEN, [(0.1, -0.6), (0.4, -0.98), (0.75, -0.85), (0.45, -0.55)]),
    discs(RED, radius=0.56, at=[(-0.17, 0.03), (0.17, 0.03)]),
    discs("#ffb3bd", radius=0.13, at=[(-0.36, -0.17)]),
]
BACKDROPS: dict[str, list[Part]] = {
    "catch": [
        *_sky("#1a1447", "#6b3a86"),
        _stars("#cfc6ff", count=26, depth=11),
        discs("#fdf3d0", radius=0.9, at=[(5.2, -3.6)]),
        discs("#3a2a68", radius=6, at=[(-4.5, 10.4), (5, 11.2)]),
        slab("#1e5c48", size=(16, 0.5), at=(0, 7.75)),
        discs("#17604a", radius=1.25, at=[(x - 1, -8.3) for x in range(-8, 9, 2)]),
        discs("#238a60", radius=1.15, at=[(x, -8.6) for x in range(-8, 9, 2)]),
    ],
    "pong": [
        slab("#12263a", size=(16, 16)),
        slab("#0a1524", size=(16, 1), at=(0, -7.5)),
        slab("#4a6a88", size=(16, 0.1), at=(0, -7)),
        discs("#1f3c58", radius=2.6, at=[(0, 0.5)]),
        discs("#12263a", radius=2.45, at=[(0, 0.5)]),
        *(slab("#4a6a88", size=(0.14, 0.55), at=(0, y + 0.5)) for y in range(-7, 8)),
    ],
    "snake": [
        slab("#14352f", size=(16, 16)),
        *(
            slab("#194139", size=(2, 2), at=(x, y))
            for x in range(-7, 8, 2)
            for y in range(-7, 8, 2)
            if (x + y) % 4 != 0
        ),
    ],
    "breakout": [*_sky("#120d2e", "#2a1b55"), _stars("#6f62b0", count=30)],
    "dodge": [
        *_sky("#07081c", "#221447"),
        _stars("#9d9fd8", count=48),
        discs("#2b2160", radius=2.6, at=[(-5, 4.2)]),
        discs("#33286f", radius=2.1, at=[(-5.3, 3.9)]),
    ],
    "slalom": [
        *_sky("#f7fbff", "#d9e8f5"),
        *_pine(-7, -6.4),
        *_pine(7.1, -2),
        *_pine(-7.1, 1.5),
        *_pine(7, 6),
    ],
}
SPRITES: dict[str, list[Part]] = {
    **BACKDROPS,
    "apple": _APPLE,
    "basket": [
        polygon("#b9864e", [(-1.5, -0.75), (1.5, -0.75), (1.15, 0.42), (-1.15, 0.42)]),
        *(
            stroke("#7d5530", [(x, -0.7), (0.8 * x, 0.42)], width=0.09)
            for x in (-1, -0.5, 0, 0.5, 1)
        ),
        stroke("#7d5530", [(-1.3, -0.1), (1.3, -0.1)], width=0.08),
        slab("#e8c088", size=(3.2, 0.36), at=(0, -0.75), radius=0.18),
    ],
    "ball": [discs(WHITE, radius=0.46)],
    "trail": [discs("#7a7fb8", radius=0.28)],
    "bat": _paddle(GREEN, width=0.8, height=3),
    "rival": _paddle("#f0508c", width=0.8, height=3),
    "won": [discs(GREEN, radius=0.3)],
    "lost": [discs("#f0508c", radius=0.3)],
    "paddle": _paddle("#e4e6fa", width=3, height=0.8),
    **{f"brick{row}": _brick(colour) for row, colour in enumerate(BRICKS)},
    "shard": [
        polygon(BRICKS[1], [(-0.4, -0.2), (0.1, -0.3), (0, 0.15)]),
        polygon(BRICKS[2], [(0.1, 0), (0.45, 0), (0.2, 0.35)]),
    ],
    "body": [
        slab("#3cc47c", size=(2, 2), radius=0.65),
        polygon("#2a9a60", [(-0.45, 0), (0, -0.45), (0.45, 0), (0, 0.45)]),
    ],
    "tail": [slab("#3cc47c", size=(1.6, 1.6), radius=0.7)],
    "head": [
        stroke(RED, [(0.9, 0), (1.3, 0), (1.55, -0.2), (1.3, 0), (1.55, 0.2)], width=0.13),
        slab("#7df0ae", size=(2.1, 2.1), radius=0.85),
        discs(WHITE, radius=0.36, at=[(0.2, -0.48), (0.2, 0.48)]),
        discs(INK, radius=0.18, at=[(0.34, -0.48), (0.34, 0.48)]),
    ],
    "coin": [
        discs("#d9a514", radius=0.72),
        discs(GOLD, radius=0.58),
        slab("#d9a514", size=(0.18, 0.66), radius=0.09),
    ],
    "rock": [
        polygon(
            "#a83a58",
            [
                (-0.85, -0.2),
                (-0.4, -0.8),
                (0.35, -0.85),
                (0.88, -0.2),
                (0.65, 0.6),
                (0, 0.88),
                (-0.7, 0.55),
            ],
        ),
        discs("#7a2640", radius=0.21, at=[(-0.25, -0.2), (0.35, 0.25)]),
        discs("#cf607c", radius=0.1, at=[(0.25, -0.45)]),
    ],
    "ship": [
        polygon(GOLD, [(-0.25, 0.6), (0.25, 0.6), (0, 1.1)]),
        polygon(GREEN, [(0, -0.4), (0.95, 0.8), (0, 0.5), (-0.95, 0.8)]),
        polygon("#e4e6fa", [(0, -1), (0.36, -0.3), (0.36, 0.62), (-0.36, 0.62), (-0.36, -0.3)]),
        discs(INK, radius=0.19, at=[(0, -0.2)]),
    ],
    "flag": [
        slab(INK, size=(0.13, 1.9), at=(0, -0.5)),
        polygon(RED, [(0.06, -1.45), (1.1, -1), (0.06, -0.55)]),
    ],
    "gate": [slab("#9db8cf", size=(0.26, 0.1), at=(x / 2, 0.4)) for x in range(-3, 4)],
    "skier": [
        *(stroke("#6b2a8c", [(x, -0.5), (x, 1.35)], width=0.18) for x in (-0.27, 0.27)),
        *(stroke(INK, [(0.6 * x, -0.2), (x, 0.6)], width=0.07) for x in (-1, 1)),
        slab(INK, size=(0.72, 0.6), at=(0, 0.35), radius=0.15),
        slab("#12a56c", size=(1.2, 0.9), at=(0, -0.25), radius=0.38),
        discs("#f6cfae", radius=0.37, at=[(0, -0.92)]),
        slab(RED, size=(0.76, 0.36), at=(0, -1.2), radius=0.17),
        slab(INK, size=(0.6, 0.17), at=(0, -0.92), radius=0.08),
    ],
    "praise": [
        polygon(
            DARK.up,
            [
                (0, -0.4),
                (0.13, -0.13),
                (0.4, 0),
                (0.13, 0.13),
                (0, 0.4),
                (-0.13, 0.13),
                (-0.4, 0),
                (-0.13, -0.13),
            ],
        )
    ],
    "blame": [discs(DARK.down, radius=0.2)],
}


def image_of(name: str, side: int, angle: int, smooth: bool) -> Image.Image:
    """A sprite for a game that is `side` pixels wide. Unsmoothed, it suits a terminal's cells."""
    # How far its image reaches from the origin, in units.
    reach = SCREEN_SIDE // 2 if name in BACKDROPS else 2
    size = max(1, round(side * 2 * reach / SCREEN_SIDE))
    # Pillow draws hard edges, so draw it large and then shrink it.
    enlargement = 2 if size > 200 else 5
    image = _drawn(SPRITES[name], reach, size * enlargement)
    resampling = Image.Resampling.LANCZOS if smooth else Image.Resampling.NEAREST
    return image.rotate(-angle).resize((size, size), resampling)


_remembered_image_of = lru_cache(maxsize=256)(image_of)


def _drawn(parts: list[Part], reach: float, side: int) -> Image.Image:
    image = Image.new("RGBA", (side, side))
    pen = ImageDraw.Draw(image)
    scale = side / (2 * reach)

    def placed(points: ArrayLike) -> list[float]:
        return ((np.asarray(points) + reach) * scale).ravel().tolist()

    for part in parts:
        match part:
            case Rect(box, colour, radius):
                corners = placed([box.x, box.y, box.right, box.bottom])
                pen.rounded_rectangle(corners, radius * scale, fill=colour)
            case Line(points, colour, width):
                thickness = max(1, round(width * scale))
                pen.line(placed(points), fill=colour, width=thickness, joint="curve")
            case Polygon(points, colour):
                pen.polygon(placed(points), fill=colour)
            case Dots(points, colour, radius):
                for point in points:
                    pen.ellipse(placed([point - radius, point + radius]), fill=colour)
    return image


def composed(sprites: Sequence[Sprite], side: int, smooth: bool = True) -> np.ndarray:
    """A whole picture, in RGB."""
    picture = Image.new("RGB", (side, side))
    for sprite in sprites:
        image = _remembered_image_of(sprite.name, side, round(sprite.angle), smooth)
        left = round(sprite.x * side / SCREEN_SIDE - image.width / 2)
        top = round(sprite.y * side / SCREEN_SIDE - image.height / 2)
        picture.paste(image, (left, top), mask=image)
    return np.asarray(picture)
