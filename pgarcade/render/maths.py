"""TeX, set in Computer Modern by Matplotlib. Its glyphs are outlines, and need no font."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path as Curves

from pgarcade.errors import UsageError
from pgarcade.render.shapes import Box, Glyph
from pgarcade.text import label

SET_AT = 100
# A quantity has its own colour in a formula too. These are the codes of the italic font.
ROLES = {ord("w"): "accent", ord("V"): "value"}
SYMBOLS = {"Σ": r"\Sigma\,", "ᵏ": "^k", "ⁿ": "^n", "Gλ": r"G^\lambda ", "′": "'", "−": "-"}


class Formula(NamedTuple):
    """At a size of 1. y runs down from the baseline."""

    width: float
    height: float
    depth: float
    glyphs: list[tuple[Glyph, str]]  # each with its colour's name in the palette, if it has one
    rules: list[Box]


@lru_cache(maxsize=256)
def typeset(tex: str) -> Formula:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    font = FontProperties(size=SET_AT, math_fontfamily="cm")
    try:
        *sizes, found, lines = MathTextParser("path").parse(f"${tex}$", 72, font)
    except (ValueError, RecursionError) as error:
        reason = label(str(error).strip().rpartition("\n")[2], 160)
        raise UsageError(f"This maths cannot be typeset: {label(tex)} ({reason})") from error
    glyphs = []
    for face, size, code, *_, x, y in found:
        glyph = Glyph(Path(str(face.fname)), code, x / SET_AT, -y / SET_AT, size / SET_AT, "")
        glyphs.append((glyph, ROLES.get(code, "") if glyph.font.stem == "cmmi10" else ""))
    rules = [Box(*(np.array([x, -(y + h), w, h]) / SET_AT).tolist()) for x, y, w, h in lines]
    width, height, depth = (each / SET_AT for each in sizes)
    for last, _ in glyphs[-1:]:  # an italic letter leans past its own width
        edges = (last.x + last.size * each[:, 0].max() for each in contours(last.font, last.code))
        width = max([width, *edges])
    return Formula(width, height, depth, glyphs, rules)


def as_tex(symbols: str) -> str:
    """From the way that the terminal writes a formula."""
    for symbol, tex in SYMBOLS.items():
        symbols = symbols.replace(symbol, tex)
    return symbols


@cache
def contours(font: Path, code: int) -> list[np.ndarray]:
    """A glyph's outline at a size of 1. A point inside an odd number of contours is inked."""
    face = FT2Font(str(font))
    face.set_size(SET_AT, 72)
    face.load_char(code, flags=LoadFlags.NO_HINTING)
    points, codes = face.get_path()
    polygons = Curves(points * 4, codes).to_polygons() if len(points) else []
    return [np.asarray(each) * (1, -1) / (4 * SET_AT) for each in polygons]
