"""Pages as a PDF, with their text as text."""

import logging
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.path import Path as Curves

from pgarcade.render.art.sprites import composed
from pgarcade.render.maths import contours
from pgarcade.render.page import Page
from pgarcade.render.shapes import Art, Dots, Glyph, Line, Picture, Polygon, Rect, Shape, Text

POINTS_TO_AN_INCH = 72  # and a unit is drawn as one point


def write_pdf(path: Path, pages: Iterable[Page]) -> None:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it frets over the fonts' dates
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(path) as file:
        for page in pages:
            width, height = page.box.width, page.box.height
            figure = Figure((width / POINTS_TO_AN_INCH, height / POINTS_TO_AN_INCH))
            axes = figure.add_axes(
                (0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), autoscale_on=False
            )
            axes.set_axis_off()
            for order, shape in enumerate(page.shapes):
                _add(axes, shape, order)
            file.savefig(figure)


def _add(axes: Axes, shape: Shape, order: int) -> None:
    match shape:
        case Rect(box, colour, radius, outline):
            style = f"round,pad=0,rounding_size={min(radius, box.width / 2, box.height / 2)}"
            patch = patches.FancyBboxPatch((box.x, box.y), box.width, box.height, style)
            patch.set(color=colour, fill=not outline, linewidth=outline, zorder=order)
            axes.add_artist(patch)
        case Line(points, colour, width):
            axes.plot(*points.T, color=colour, linewidth=width, zorder=order, solid_capstyle="butt")
        case Polygon(points, colour):
            axes.add_artist(patches.Polygon(points, color=colour, linewidth=0, zorder=order))
        case Dots(points, colour, radius):
            axes.plot(*points.T, "o", color=colour, markersize=2 * radius, mew=0, zorder=order)
        case Text(text, x, y, size, colour, font):
            axes.text(
                x, y, text, font=font, size=size, color=colour, parse_math=False, zorder=order
            )
        case Picture(_, box):
            large, extent = shape.enlarged(), (box.x, box.right, box.bottom, box.y)
            axes.imshow(large, extent=extent, interpolation="none", aspect="auto", zorder=order)
        case Art(sprites, box):
            _add(axes, Picture(composed(sprites, min(round(2 * box.width), 900)), box), order)
        case Glyph(font, code, x, y, size, colour):
            parts = [Curves(each * size + (x, y), closed=True) for each in contours(font, code)]
            whole = Curves.make_compound_path(*parts)
            axes.add_artist(patches.PathPatch(whole, color=colour, linewidth=0, zorder=order))
