"""Which font draws a text, and how wide it comes out."""

import contextlib
import itertools
from functools import cache, lru_cache
from pathlib import Path

import font_source_sans_pro
import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import ImageFont

_SOURCE = Path(font_source_sans_pro.font_directory)
PLAIN, BOLD = _SOURCE / "SourceSansPro-Regular.ttf", _SOURCE / "SourceSansPro-Bold.ttf"
_DEJAVU = Path(matplotlib.get_data_path(), "fonts", "ttf")
SYMBOLS, MONO = _DEJAVU / "DejaVuSans.ttf", _DEJAVU / "DejaVuSansMono.ttf"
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
def _font_for(letter: str, wanted: Path) -> Path:
    """The one wanted, or else the first on this machine that has the letter."""
    if found := [font for font in (wanted, SYMBOLS) if letter in _letters(font)]:
        return found[0]
    return next((font for font in _installed() if letter in _letters(font)), wanted)


def missing_letters(text: str) -> str:
    return "".join(dict.fromkeys(c for c in text if c not in _letters(_font_for(c, PLAIN))))


@cache
def face(font: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, MEASURED_AT)


@lru_cache(maxsize=4096)
def runs_of(text: str, wanted: Path = PLAIN) -> list[tuple[str, Path, float]]:
    """Each stretch that one font draws, and its width at a size of 1."""
    stretches = itertools.groupby(text, lambda letter: _font_for(letter, wanted))
    joined = (("".join(letters), font) for font, letters in stretches)
    return [(run, font, face(font).getlength(run) / MEASURED_AT) for run, font in joined]


def width_of(text: str, wanted: Path = PLAIN) -> float:
    return sum(width for _, _, width in runs_of(text, wanted))
