"""A page's shapes, painted by pygame."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from pgarcade.render.art.sprites import BACKDROPS, image_of
from pgarcade.render.layout import lay_out
from pgarcade.render.maths import contours
from pgarcade.render.page import Page
from pgarcade.render.painters.import_pygame import pygame
from pgarcade.render.shapes import Art, Box, Dots, Glyph, Line, Picture, Polygon, Rect, Sprite, Text
from pgarcade.render.view import View

SMOOTHING = 4


class Painter:
    def __init__(self) -> None:
        pygame.font.init()
        self._font = lru_cache(maxsize=128)(pygame.Font)
        self._text = lru_cache(maxsize=512)(self._render)

    def _render(self, text: str, file: Path, size: int, colour: str) -> tuple[pygame.Surface, int]:
        font = self._font(file, size)
        return font.render(text, True, colour), font.get_ascent()

    def paint(self, surface: pygame.Surface, view: View) -> Page:
        page = lay_out(view, surface.get_size())
        scale = page.scale
        for shape in page.shapes:
            match shape:
                case Rect(box, colour, radius, outline):
                    width = outline and max(1, round(outline * scale))
                    place = _pixels(box, scale)
                    pygame.draw.rect(surface, colour, place, int(width), round(radius * scale))
                case Line(points, colour, width):
                    _polygon(surface, _outline(points * scale, width * scale), colour)
                case Polygon(points, colour):
                    _polygon(surface, points * scale, colour)
                case Dots(points, colour, radius):
                    for point in (points * scale).tolist():
                        pygame.draw.aacircle(surface, colour, point, max(1, radius * scale))
                case Text(text, x, y, size, colour, font):
                    image, ascent = self._text(text, font, max(4, round(size * scale)), colour)
                    surface.blit(image, (x * scale, y * scale - ascent))
                case Picture(pixels, box, leds):
                    _picture(surface, pixels, _pixels(box, scale), leds)
                case Glyph(font, code, x, y, size, colour):
                    image, left, top = _glyph(font, code, round(size * scale), colour)
                    surface.blit(image, (round(x * scale) + left, round(y * scale) + top))
                case Art(sprites, box):
                    _art(surface, sprites, _pixels(box, scale))
        return page


def _surface(image: Image.Image) -> pygame.Surface:
    return pygame.image.frombytes(image.convert("RGBA").tobytes("raw", "BGRA"), image.size, "BGRA")


@lru_cache(maxsize=512)
def _glyph(font: Path, code: int, size: int, colour: str) -> tuple[pygame.Surface, int, int]:
    """With the place of its corner."""
    outline = [each * size for each in contours(font, code)]
    points = np.vstack([(0, 0), *outline])
    low, high = np.floor(points.min(axis=0)).astype(int), np.ceil(points.max(axis=0)).astype(int)
    width, height = ((high - low + 1) * SMOOTHING).tolist()
    inked = np.zeros((height, width), bool)
    for contour in outline:
        inside = Image.new("1", (width, height))
        ImageDraw.Draw(inside).polygon(((contour - low) * SMOOTHING).ravel().tolist(), 1, 1)
        inked ^= np.asarray(inside)
    mask = Image.fromarray(inked).convert("L").reduce(SMOOTHING)
    image = Image.new("RGB", mask.size, colour)
    image.putalpha(mask)
    return _surface(image), int(low[0]), int(low[1])


@lru_cache(maxsize=128)
def _sprite(name: str, side: int, angle: int) -> pygame.Surface:
    sprite = _surface(image_of.__wrapped__(name, side, angle, smooth=True))
    if name in BACKDROPS:
        sprite.set_alpha(None)  # it is opaque, and is then simply copied
    return sprite


def _art(surface: pygame.Surface, sprites: Iterable[Sprite], place: pygame.Rect) -> None:
    surface.set_clip(place)
    side = max(place.size)
    for name, x, y, angle in sprites:
        image = _sprite(name, side, round(angle))
        surface.blit(
            image, image.get_rect(center=(place.x + x * side / 16, place.y + y * side / 16))
        )
    surface.set_clip(None)


def _pixels(box: Box, scale: float) -> pygame.Rect:
    left, top, right, bottom = (round(x * scale) for x in (box.x, box.y, box.right, box.bottom))
    return pygame.Rect(left, top, max(right - left, 1), max(bottom - top, 1))


def _outline(points: np.ndarray, width: float) -> np.ndarray:
    """A line as a polygon, since pygame smooths only thin lines."""
    along = np.gradient(points, axis=0)
    across = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    reach = across * max(width - 1, 0) / 2
    return np.vstack([points + reach, (points - reach)[::-1]])


def _polygon(surface: pygame.Surface, points: np.ndarray, colour: str) -> None:
    pygame.draw.aalines(surface, colour, True, points.tolist())
    pygame.draw.polygon(surface, colour, points.round().tolist())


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


def _picture(surface: pygame.Surface, pixels: np.ndarray, place: pygame.Rect, leds: bool) -> None:
    rows, columns, _ = pixels.shape
    cell, source = place.width // columns, pygame.Surface((columns, rows))
    source.blit(pygame.image.frombytes(pixels.tobytes(), (columns, rows), "RGB"))
    resize = pygame.transform.scale if cell >= 2 else pygame.transform.smoothscale
    large = resize(source, (cell * columns, cell * rows) if leds else place.size)
    if leds:
        large.blit(_bezel(cell, columns, rows), special_flags=pygame.BLEND_RGB_MULT)
    surface.blit(large, large.get_rect(center=place.center))


def render_all(views: Iterable[View], size: tuple[int, int]) -> Iterator[np.ndarray]:
    """Each view as an RGB array, with no display."""
    painter, surface = Painter(), pygame.Surface(size)
    for view in views:
        painter.paint(surface, view)
        yield np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(*size[::-1], 3)
