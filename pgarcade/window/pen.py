"""Text on a pygame surface."""

import importlib.util
from functools import lru_cache
from pathlib import Path

import pygame


def _font_file(bold: bool) -> Path:
    """Matplotlib ships DejaVu Sans, which has γ, Σ and arrows. Finding it needs no import."""
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name


class Pen:
    def __init__(self) -> None:
        pygame.font.init()
        self.font = lru_cache(maxsize=64)(lambda size, bold: pygame.Font(_font_file(bold), size))
        self._rendered = lru_cache(maxsize=512)(self._render)

    def _render(self, text: str, size: int, colour: str, bold: bool, width: int) -> pygame.Surface:
        """Shrinks the text, and at last cuts it, to fit the width."""
        needed = self.font(size, bold).size(text)[0]
        font = self.font(max(size * 2 // 3, min(size, size * width // max(needed, 1)), 1), bold)
        while len(text) > 1 and font.size(text)[0] > width + size // 4:
            text = text[:-2] + "…"
        return font.render(text, True, colour)

    def write(
        self,
        surface: pygame.Surface,
        text: str,
        size: float,
        colour: str,
        *,
        bold: bool = False,
        width: float = 10_000,
        **anchor: tuple[float, float],
    ) -> pygame.Rect:
        """`anchor` is one Rect attribute, such as midleft=(x, y)."""
        image = self._rendered(text, max(6, round(size)), colour, bold, max(1, int(width)))
        return surface.blit(image, image.get_rect(**anchor))

    def paragraph(self, text: str, size: float, colour: str, box: pygame.Rect) -> pygame.Surface:
        """Centred and wrapped, as large as fits the box."""
        for points in range(max(7, round(size)), 5, -2):
            font = self.font(points, False)
            font.align = pygame.FONT_CENTER
            image = font.render(text, True, colour, None, max(box.width, 1))
            if image.get_height() <= box.height:
                break
        return image
