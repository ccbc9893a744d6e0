"""Text, typeset maths and an image."""

import re
from functools import lru_cache
from pathlib import Path

from pgarcade.errors import UsageError
from pgarcade.render.figures import Block, Slide
from pgarcade.render.fonts import FOLDER, font_for, width_of
from pgarcade.render.page import LEADING, MIDDLE, WORDS, Page
from pgarcade.render.shapes import Box, Picture, Text
from pgarcade.render.view import View
from pgarcade.text import label

TEXT_SIZE, MATHS_SIZE = 36, 50
TYPESET_AT = 100
MONO = FOLDER / "DejaVuSansMono.ttf"
Rule = tuple[float, float, float, float]
Placed = tuple[str, float, float, float, Path, bool]  # text, x, baseline, size, font, emphasis


@lru_cache(maxsize=256)
def typeset(tex: str) -> tuple[float, float, float, list[Placed], list[Rule]]:
    """At a size of 1: width, height, depth, the glyphs and the rules. y runs down from the base."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    font = FontProperties(size=TYPESET_AT, math_fontfamily="dejavusans")
    try:
        *sizes, glyphs, rules = MathTextParser("path").parse(f"${tex}$", 72, font)
    except (ValueError, RecursionError) as error:
        reason = label(str(error).strip().rpartition("\n")[2], 160)
        raise UsageError(f"This maths cannot be typeset: {label(tex)} ({reason})") from error
    unit = 1 / TYPESET_AT
    placed = [
        (chr(code), x * unit, -y * unit, size * unit, Path(str(face.fname)), False)
        for face, size, code, *_, x, y in glyphs
    ]
    lines = [(x * unit, -(y + h) * unit, w * unit, h * unit) for x, y, w, h in rules]
    return sizes[0] * unit, sizes[1] * unit, sizes[2] * unit, placed, lines


def draw(page: Page, figure: Slide, view: View, box: Box) -> None:
    colours = page.colours
    if figure.image is not None:
        alone = not (figure.blocks or figure.maths)
        place = box if alone else box.take_left(box.width * 0.45, 24)
        page.shapes.append(Picture(figure.image, place.fitted(*figure.image.shape[1::-1])))
    formulas = [typeset(tex) for tex in figure.maths]
    maths = min([MATHS_SIZE, *(box.width / max(each[0], 0.1) for each in formulas)])
    size = float(TEXT_SIZE)
    while True:
        words, height = _set_text(figure.blocks, box.width - 40, size)
        gap = 0.5 * size * bool(formulas and words)
        total = height + gap + sum((each[1] + 0.6) * maths for each in formulas)
        widest = max((x + s * width_of(t, font) for t, x, _, s, font, _ in words), default=0)
        if (total <= box.height and widest <= box.width) or size < 10:
            break
        size, maths = size * 0.94, maths * 0.94
    y = box.y + (box.height - total) / 2
    for index, (width, tall, depth, glyphs, rules) in enumerate(formulas):
        ink = colours.accent if index == len(formulas) - 1 else colours.text
        left, base = box.at()[0] - width * maths / 2, y + (tall - depth + 0.2) * maths
        for glyph, dx, dy, scale, font, _ in glyphs:
            page.shapes.append(
                Text(glyph, left + dx * maths, base + dy * maths, scale * maths, ink, font)
            )
        for dx, dy, long, thick in rules:
            page.rect(Box(left + dx * maths, base + dy * maths, long * maths, thick * maths), ink)
        y += (tall + 0.6) * maths
    for text, x, base, scale, font, strong in words:
        ink = colours.up if font == MONO else colours.accent if strong else colours.text
        page.shapes.append(
            Text(text, box.at()[0] - widest / 2 + x, y + gap + base, scale, ink, font)
        )


def _set_text(blocks: tuple[Block, ...], room: float, size: float) -> tuple[list[Placed], float]:
    placed: list[Placed] = []
    y = 0.0
    for block in blocks:
        scale = size * {"heading": 1.2, "code": 0.85}.get(block.style, 1)
        x = indent = scale * (block.style == "bullet")
        y += scale * (0.5 * LEADING + MIDDLE)
        if block.style == "bullet":
            placed.append(("•", 0, y, scale, font_for("•"), False))
        for text, strong in block.spans:
            font = (
                MONO
                if block.style == "code" and text.isascii()
                else font_for(text, block.style == "heading")
            )
            for word in [text] if block.style == "code" else re.findall(rf" +|{WORDS}", text):
                if x > indent and x + scale * width_of(word.rstrip(), font) > room:
                    x, y = indent, y + LEADING * scale
                last = placed[-1] if placed and x > indent else None
                if last and last[4:] == (font, strong):  # whole lines can be searched and copied
                    placed[-1] = (last[0] + word, *last[1:])
                else:
                    placed.append((word, x, y, scale, font, strong))
                x += scale * width_of(word, font)
        y += scale * (0.5 * LEADING - MIDDLE + (0.1 if block.style == "code" else 0.45))
    return placed, y
