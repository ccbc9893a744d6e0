"""A game's picture, drawn large. Small ones become an LED matrix."""

from functools import lru_cache

import numpy as np
import pygame

GLASS = (5, 7, 11)
UNLIT = (22, 29, 42)
LED_LIMIT = 32  # pictures up to this many pixels a side are drawn as LEDs
SMOOTHING = 4


@lru_cache(maxsize=8)
def _bezel(cell: int, columns: int, rows: int) -> pygame.Surface:
    """White where each LED shows, and black between them."""
    size = cell * SMOOTHING
    led = pygame.Surface((size, size))
    gap = max(SMOOTHING, size // 9)
    pygame.draw.rect(led, "white", led.get_rect().inflate(-gap, -gap), border_radius=size // 4)
    led = pygame.transform.smoothscale(led, (cell, cell))
    bezel = pygame.Surface((cell * columns, cell * rows))
    bezel.fblits([(led, (x * cell, y * cell)) for x in range(columns) for y in range(rows)])
    return bezel


def draw_picture(surface: pygame.Surface, picture: np.ndarray, box: pygame.Rect) -> pygame.Rect:
    """Draw it as large as fits, and return where it went."""
    rows, columns, _ = picture.shape
    scale = min(box.width / columns, box.height / rows)
    is_small = max(rows, columns) <= LED_LIMIT
    as_leds = is_small and scale >= 10
    if is_small:
        scale = int(scale) or scale
        picture = np.where((picture <= UNLIT).all(axis=2, keepdims=True), UNLIT, picture)
    place = pygame.Rect(0, 0, max(1, int(columns * scale)), max(1, int(rows * scale)))
    place.center = box.center
    small = pygame.image.frombytes(picture.astype(np.uint8).tobytes(), (columns, rows), "RGB")
    source = pygame.Surface(small.get_size())
    source.blit(small)
    resize = pygame.transform.scale if scale >= 2 else pygame.transform.smoothscale
    large = resize(source, place.size)
    if as_leds:
        large.blit(_bezel(int(scale), columns, rows), special_flags=pygame.BLEND_RGB_MULT)
    margin = max(2, place.width // 60)
    frame = place.inflate(2 * margin, 2 * margin)
    pygame.draw.rect(surface, "black" if as_leds else GLASS, frame, border_radius=2 * margin)
    surface.blit(large, place)
    return frame


def tiles(box: pygame.Rect, count: int, gap: int, aspect: float = 1.0) -> list[pygame.Rect]:
    """Split a box into the rows and columns that give the largest tiles."""

    def side(columns: int) -> float:
        return min(box.width / columns / aspect, box.height / -(-count // columns))

    columns = max(range(1, count + 1), key=side)
    width, height = box.width / columns, box.height / -(-count // columns)
    return [
        pygame.Rect(
            box.x + i % columns * width, box.y + i // columns * height, width, height
        ).inflate(-gap, -gap)
        for i in range(count)
    ]


def draw_crowd(surface: pygame.Surface, crowd: np.ndarray, box: pygame.Rect) -> pygame.Rect:
    places = tiles(box, len(crowd), max(2, box.width // 50))
    frames = [draw_picture(surface, *pair) for pair in zip(crowd, places, strict=True)]
    return frames[0].unionall(frames)
