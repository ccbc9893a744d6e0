"""A page as SVG, with its text as text."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from pgarcade.render.fonts import face
from pgarcade.render.page import Page
from pgarcade.render.shapes import Dots, Line, Picture, Polygon, Rect, Shape, Text


def to_svg(page: Page) -> str:
    root = ElementTree.Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {page.box.width:.1f} {page.box.height:.1f}",
        width=str(page.size[0]),
        height=str(page.size[1]),
        style="stroke-linejoin:round",
    )
    for shape in page.shapes:
        tag, attributes, text = element(shape)
        ElementTree.SubElement(root, tag, attributes).text = text
    return ElementTree.tostring(root, encoding="unicode")


def element(shape: Shape) -> tuple[str, dict[str, str], str]:
    """Its tag, its attributes and its text."""
    tag, attributes = _element(shape)
    texts = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
        for name, value in attributes.items()
    }
    return tag, texts, getattr(shape, "text", "")


def png_address(pixels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _listed(points: np.ndarray, pattern: str = "{:.1f},{:.1f}") -> str:
    return " ".join(pattern.format(*point) for point in points.tolist())


def _element(shape: Shape) -> tuple[str, dict[str, str | float]]:
    match shape:
        case Rect(box, colour, radius, 0):
            return "rect", {**vars(box), "rx": radius, "fill": colour}
        case Rect(box, colour, radius, outline):
            stroke: dict[str, str | float] = {"stroke": colour, "stroke_width": outline}
            return "rect", {**vars(box.inset(outline / 2)), "rx": radius, "fill": "none", **stroke}
        case Line(points, colour, width):
            stroke = {"stroke": colour, "stroke_width": width}
            return "polyline", {"points": _listed(points), "fill": "none", **stroke}
        case Polygon(points, colour):
            return "polygon", {"points": _listed(points), "fill": colour}
        case Dots(points, colour, radius):
            stroke = {"stroke": colour, "stroke_width": 2 * radius, "stroke_linecap": "round"}
            return "path", {"d": _listed(points, "M{:.1f} {:.1f}h0"), **stroke}
        case Picture(_, box):
            return "image", {
                **vars(box),
                "href": png_address(shape.enlarged()),
                "preserveAspectRatio": "none",
                "image_rendering": "optimizeSpeed",
                "style": "image-rendering:pixelated",
            }
    assert isinstance(shape, Text)
    family, style = map(str, face(shape.font).getname())
    return "text", {
        "x": shape.x,
        "y": shape.y,
        "fill": shape.colour,
        "font_size": shape.size,
        "style": "white-space:pre",  # Chromium's text does not inherit this
        "font_family": f"{family}, Verdana, sans-serif",
        **({"font_weight": "bold"} if "Bold" in style else {}),
        **({"font_style": "italic"} if "Oblique" in style or "Italic" in style else {}),
    }
