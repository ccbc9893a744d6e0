"""Which font draws a text, and how wide it comes out."""

import contextlib
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")  # DejaVu Sans has γ, Σ and arrows
PLAIN, BOLD = FOLDER / "DejaVuSans.ttf", FOLDER / "DejaVuSans-Bold.ttf"
MEASURED_AT = 200


@cache
def _letters(font: Path) -> frozenset[str]:
    with contextlib.suppress(OSError, RuntimeError):  # a system may hold fonts that are broken
        face = FT2Font(str(font))
        return frozenset(map(chr, face.get_charmap() if face.scalable else ()))
    return frozenset()


@cache
def _installed() -> list[Path]:
    from matplotlib.font_manager import findSystemFonts

    return sorted(map(Path, findSystemFonts()), key=lambda p: ("bold" in p.name.lower(), p.name))


@lru_cache(maxsize=4096)
def font_for(text: str, bold: bool = False) -> Path:
    """Ours, or else the first on this machine that has every letter."""
    ours = BOLD if bold else PLAIN
    if _letters(ours) >= set(text):
        return ours
    return next((font for font in (PLAIN, *_installed()) if _letters(font) >= set(text)), ours)


def missing_letters(text: str) -> str:
    return "".join(dict.fromkeys(c for c in text if c not in _letters(font_for(text))))


@cache
def face(font: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, MEASURED_AT)


@lru_cache(maxsize=4096)
def width_of(text: str, font: Path) -> float:
    """At a size of 1."""
    return face(font).getlength(text) / MEASURED_AT
