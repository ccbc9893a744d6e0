"""A page as SVG. Its text is text, in fonts that travel with it."""

import base64
import io
import logging
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from pgarcade.render.art.sprites import SPRITES
from pgarcade.render.fonts import runs_of
from pgarcade.render.maths import contours
from pgarcade.render.page import Page
from pgarcade.render.shapes import (
    Art,
    Dots,
    Glyph,
    Line,
    Picture,
    Polygon,
    Rect,
    Shape,
    Sprite,
    Text,
)
from pgarcade.text import plain

STYLE = "text{white-space:pre}image{image-rendering:pixelated}path{stroke-linecap:round}"
STYLE += "polyline{fill:none;stroke-linejoin:round}"

FORMATS = ("png", "jpeg")  # flat colours are smallest in the first, and photographs in the second


class Drawing:
    """Writes shapes as elements, and gathers the sprites, glyphs and letters that they need."""

    def __init__(self) -> None:
        self._defined: dict[str, str] = {}
        self._letters: dict[Path, set[str]] = {}

    def elements(self, page: Page) -> list[str]:
        return [self.element(shape) for shape in page.shapes]

    def svg(self, page: Page, attributes: str = "") -> str:
        box = f'viewBox="0 0 {page.box.width:.0f} {page.box.height:.0f}"'
        return f"<svg {box} {attributes}>{''.join(self.elements(page))}</svg>"

    def element(self, shape: Shape, digits: int = 1) -> str:
        tag = partial(_tag, digits)

        def listed(points: np.ndarray, pattern: str = "{:g},{:g}") -> str:
            return " ".join(pattern.format(*point) for point in points.round(digits).tolist())

        match shape:
            case Rect(box, colour, radius, 0):
                return tag("rect", **vars(box), rx=min(radius, box.height / 2), fill=colour)
            case Rect(box, colour, radius, width):
                edge: dict[str, Any] = vars(box.inset(width / 2)) | {"rx": radius}
                return tag("rect", **edge, fill="none", stroke=colour, stroke_width=width)
            case Line(points, colour, width):
                return tag("polyline", points=listed(points), stroke=colour, stroke_width=width)
            case Polygon(points, colour):
                return tag("polygon", points=listed(points), fill=colour)
            case Dots(points, colour, radius):
                path = listed(points, "M{:g} {:g}h0")
                return tag("path", d=path, stroke=colour, stroke_width=2 * radius)
            case Picture(_, box):
                address = address_of(
                    shape.enlarged(), FORMATS if shape.pixels.size > 10**5 else ("png",)
                )
                return tag("image", **vars(box), href=address, preserveAspectRatio="none")
            case Art(sprites, box):
                inside = "".join(map(self.sprite, sprites))
                return tag("svg", inside, **vars(box), viewBox="0 0 16 16")
            case Glyph(font, code, x, y, size, colour):
                name = f"{font.stem}-{code}"
                if name not in self._defined:
                    path = "".join(f"M{listed(1000 * each)}z" for each in contours(font, code))
                    self._defined[name] = tag("path", id=name, d=path, fill_rule="evenodd")
                place = f"translate({x:.1f} {y:.1f})scale({size / 1000:.4f})"
                return tag("use", href=f"#{name}", transform=place, fill=colour)
        assert isinstance(shape, Text)
        family = self.needs(shape.text, shape.font)
        style: dict[str, Any] = {
            "fill": shape.colour,
            "font_size": shape.size,
            "font_family": family,
        }
        return tag("text", escape(plain(shape.text)), x=shape.x, y=shape.y, **style)

    def sprite(self, sprite: Sprite) -> str:
        name, x, y, angle = sprite
        if name not in self._defined:
            parts = "".join(self.element(part, digits=2) for part in SPRITES[name])
            self._defined[name] = f'<g id="{name}">{parts}</g>'
        turn = f"rotate({angle:g})" if angle else ""
        return f'<use href="#{name}" transform="translate({round(x, 2):g} {round(y, 2):g}){turn}"/>'

    def needs_all(self, text: str, wanted: Path) -> str:
        """For text outside the drawing. Returns the fonts to ask for, in order."""
        runs = runs_of("".join(sorted(set(plain(text)) - {"\n"})), wanted)
        return ",".join(dict.fromkeys([_family(wanted), *(self.needs(*run[:2]) for run in runs)]))

    def needs(self, text: str, font: Path) -> str:
        """Returns the name by which to ask for the font."""
        self._letters.setdefault(font, set()).update(text)
        return _family(font)

    def definitions(self) -> str:
        """For all that has been written so far."""
        faces = "".join(
            _font_face(font, "".join(letters)) for font, letters in self._letters.items()
        )
        return f"<defs><style>{faces}{STYLE}</style>{''.join(self._defined.values())}</defs>"


def _tag(digits: int, name: str, inside: str = "", **attributes: Any) -> str:
    texts = {k: v if isinstance(v, str) else f"{round(v, digits):g}" for k, v in attributes.items()}
    written = "".join(f' {k.replace("_", "-")}="{v}"' for k, v in texts.items() if v != "0")
    return f"<{name}{written}>{inside}</{name}>" if inside else f"<{name}{written}/>"


def to_svg(page: Page) -> str:
    drawing, (width, height) = Drawing(), page.size
    svg = drawing.svg(page, f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"')
    return svg.replace(">", ">" + drawing.definitions(), 1)


def address_of(pixels: np.ndarray, formats: Sequence[str] = ("png",)) -> str:
    """A picture, as an address that holds it, in whichever format is the smallest."""
    files = {name: io.BytesIO() for name in formats}
    for name, file in files.items():
        Image.fromarray(pixels).save(file, name)
    name = min(files, key=lambda each: files[each].tell())
    return f"data:image/{name};base64,{base64.b64encode(files[name].getvalue()).decode()}"


def _family(font: Path) -> str:
    return re.sub(r"\W", "", font.stem)


def _font_face(font: Path, letters: str) -> str:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it reports each table that it drops
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=["kern"]))
    file = io.BytesIO()
    cutter.populate(text=letters)
    with TTFont(font, fontNumber=0, lazy=True) as face:
        cutter.subset(face)
        face.flavor = "woff"
        face.save(file)
    address = "data:font/woff;base64," + base64.b64encode(file.getvalue()).decode()
    return f"@font-face{{font-family:{_family(font)};src:url({address})}}"
