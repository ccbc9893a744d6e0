"""A page as SVG. Its text is text, in fonts that travel with it."""

import base64
import io
import logging
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from pgarcade.render.art.sprites import SPRITES
from pgarcade.render.fonts import needs_shaping, runs_of, shaped
from pgarcade.render.maths import contours
from pgarcade.render.page import Page
from pgarcade.render.shapes import (
    SCREEN_SIDE,
    Art,
    Box,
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

STYLE = (
    "text{white-space:pre}"
    "image{image-rendering:pixelated}"
    "path{stroke-linecap:round}"
    "polyline{fill:none;stroke-linejoin:round}"
)
FORMATS = ("png", "jpeg")  # flat colours are smallest in the first, and photographs in the second
LARGE_PICTURE = 100_000  # a picture with more numbers than this may be a photograph
GLYPH_SIZE = 1000  # at which each glyph is defined

Attributes = dict[str, str | float]


class Drawing:
    """Writes shapes as elements, and gathers the sprites, glyphs and letters that they need."""

    def __init__(self) -> None:
        self.defined: dict[str, str] = {}
        self.letters: dict[Path, set[str]] = {}

    def elements(self, page: Page) -> list[str]:
        return [self.element(shape) for shape in page.shapes]

    def svg(self, page: Page, attributes: str = "") -> str:
        box = f'viewBox="0 0 {page.box.width:.0f} {page.box.height:.0f}"'
        return f"<svg {box} {attributes}>{''.join(self.elements(page))}</svg>"

    def element(self, shape: Shape, digits: int = 1) -> str:
        """Its numbers are rounded to so many digits."""
        match shape:
            case Rect():
                return _rect(shape, digits)
            case Line(points, colour, width):
                listed = _listed(points, digits)
                line: Attributes = {"points": listed, "stroke": colour, "stroke-width": width}
                return _tag("polyline", line, digits)
            case Polygon(points, colour):
                return _tag("polygon", {"points": _listed(points, digits), "fill": colour}, digits)
            case Dots(points, colour, radius):
                # A dot is a stroke of no length, with round ends.
                strokes = _listed(points, digits, pattern="M%g %gh0")
                dots: Attributes = {"d": strokes, "stroke": colour, "stroke-width": 2 * radius}
                return _tag("path", dots, digits)
            case Picture():
                return _image(shape, digits)
            case Art(sprites, box):
                inside = "".join(self.sprite(sprite) for sprite in sprites)
                screen = {**_place(box), "viewBox": f"0 0 {SCREEN_SIDE} {SCREEN_SIDE}"}
                return _tag("svg", screen, digits, inside)
            case Glyph():
                return self._glyph(shape, digits)
            case Text(text=text) if needs_shaping(text):
                return _shaped_text(shape, digits)
            case Text():
                return self._text(shape, digits)

    def _glyph(self, glyph: Glyph, digits: int) -> str:
        name = f"{glyph.font.stem}-{glyph.code}"
        if name not in self.defined:
            outline = contours(glyph.font, glyph.code)
            path = "".join(f"M{_listed(GLYPH_SIZE * contour, digits)}z" for contour in outline)
            definition: Attributes = {"id": name, "d": path, "fill-rule": "evenodd"}
            self.defined[name] = _tag("path", definition, digits)
        place = f"translate({glyph.x:.1f} {glyph.y:.1f})scale({glyph.size / GLYPH_SIZE:.4f})"
        return _tag("use", {"href": f"#{name}", "transform": place, "fill": glyph.colour}, digits)

    def _text(self, text: Text, digits: int) -> str:
        attributes: Attributes = {
            "x": text.x,
            "y": text.y,
            "fill": text.colour,
            "font-size": text.size,
            "font-family": self.needs(text.text, text.font),
        }
        return _tag("text", attributes, digits, inside=escape(plain(text.text)))

    def sprite(self, sprite: Sprite) -> str:
        name = sprite.name
        if name not in self.defined:
            parts = "".join(self.element(part, digits=2) for part in SPRITES[name])
            self.defined[name] = f'<g id="{name}">{parts}</g>'
        transform = f"translate({round(sprite.x, 2):g} {round(sprite.y, 2):g})"
        if sprite.angle:
            transform += f"rotate({sprite.angle:g})"
        return f'<use href="#{name}" transform="{transform}"/>'

    def needs_all(self, text: str, wanted: Path) -> str:
        """For text outside the drawing. Returns the fonts to ask for, in order."""
        # A font that is cut down cannot shape, so such words are left to the browser's own.
        words = [word for word in plain(text).split() if not needs_shaping(word)]
        letters = "".join(sorted({" ", *"".join(words)}))
        families = [_family(wanted)]
        for run in runs_of(letters, wanted):
            family = self.needs(run.text, run.font)
            if family not in families:
                families.append(family)
        return ",".join(families)

    def needs(self, text: str, font: Path) -> str:
        """Returns the name by which to ask for the font."""
        self.letters.setdefault(font, set()).update(text)
        return _family(font)

    def include(self, other: "Drawing") -> None:
        """Take over the needs of elements that another drawing wrote."""
        self.defined |= other.defined
        for font, letters in other.letters.items():
            self.needs("".join(letters), font)

    def definitions(self) -> str:
        """For all that has been written so far."""
        faces = "".join(
            _font_face(font, "".join(letters)) for font, letters in self.letters.items()
        )
        return f"<defs><style>{faces}{STYLE}</style>{''.join(self.defined.values())}</defs>"


def _tag(name: str, attributes: Attributes, digits: int, inside: str = "") -> str:
    written = ""
    for key, value in attributes.items():
        text = value if isinstance(value, str) else _rounded(value, digits)
        if text != "0":  # which is the default
            written += f' {key}="{text}"'
    if inside:
        return f"<{name}{written}>{inside}</{name}>"
    return f"<{name}{written}/>"


@lru_cache(maxsize=2**14)  # a film's frames repeat most of their numbers
def _rounded(value: float, digits: int) -> str:
    return f"{round(float(value), digits) + 0:g}"  # adding 0 turns −0 into 0


def _listed(points: np.ndarray, digits: int, pattern: str = "%g,%g") -> str:
    """One call formats them all, which is several times as fast as a call for each."""
    patterns = " ".join([pattern] * len(points))
    return patterns % tuple(points.round(digits).ravel().tolist())


def _place(box: Box) -> Attributes:
    return {"x": box.x, "y": box.y, "width": box.width, "height": box.height}


def _shaped_text(text: Text, digits: int) -> str:
    start = np.array([text.x, text.y])
    outline = [start + text.size * contour for contour in shaped(text.text, text.font).contours]
    path = "".join(f"M{_listed(contour, digits)}z" for contour in outline)
    words = f"<title>{escape(plain(text.text))}</title>"
    return _tag("path", {"d": path, "fill": text.colour}, digits, inside=words)


def _rect(rect: Rect, digits: int) -> str:
    if rect.outline == 0:
        attributes = _place(rect.box)
        attributes["rx"] = min(rect.radius, rect.box.height / 2)
        attributes["fill"] = rect.colour
    else:
        # SVG centres a stroke on the edge, and an outline belongs inside its box.
        attributes = _place(rect.box.inset(rect.outline / 2))
        attributes["rx"] = rect.radius
        attributes["fill"] = "none"
        attributes["stroke"] = rect.colour
        attributes["stroke-width"] = rect.outline
    return _tag("rect", attributes, digits)


def _image(picture: Picture, digits: int) -> str:
    formats: Sequence[str] = ("png",)
    if picture.pixels.size > LARGE_PICTURE:
        formats = FORMATS
    attributes = _place(picture.box)
    attributes["href"] = address_of(picture.enlarged(), formats)
    attributes["preserveAspectRatio"] = "none"
    if not picture.is_pixel_art:
        attributes["style"] = "image-rendering:auto"
    return _tag("image", attributes, digits)


def to_svg(page: Page) -> str:
    width, height = page.size
    drawing = Drawing()
    svg = drawing.svg(page, f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"')
    # What it needs is known only now, and goes straight after the opening tag.
    opening, _, rest = svg.partition(">")
    return f"{opening}>{drawing.definitions()}{rest}"


def address_of(pixels: np.ndarray, formats: Sequence[str] = ("png",)) -> str:
    """A picture, as an address that holds it, in whichever format is the smallest."""
    files = {}
    for name in formats:
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, name)
        files[name] = file.getvalue()
    smallest = min(files, key=lambda name: len(files[name]))
    return _data_address(f"image/{smallest}", files[smallest])


def _data_address(media_type: str, contents: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(contents).decode()}"


def _family(font: Path) -> str:
    return re.sub(r"\W", "", font.stem)


def _font_face(font: Path, letters: str) -> str:
    """The CSS that holds the font, cut down to these letters."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it reports each table that it drops
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=["kern"]))
    file = io.BytesIO()
    cutter.populate(text=letters)
    with TTFont(font, fontNumber=0, lazy=True) as face:
        cutter.subset(face)
        face.flavor = "woff"
        face.save(file)
    address = _data_address("font/woff", file.getvalue())
    return f"@font-face{{font-family:{_family(font)};src:url({address})}}"
