"""Each click's film as SVG elements, for each shape of screen. The cores share the clicks."""

from collections.abc import Iterator
from typing import NamedTuple

from pgarcade.data.settings.cores import usable_cores
from pgarcade.export.film import film
from pgarcade.export.page import UPRIGHT
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.palette import CSS
from pgarcade.render.view import Click, View
from pgarcade.runs.races.executors import local_executor

WIDE = (1280, 720)
SHORT = (800, 1100)  # a small phone's screen, less a row of buttons
# Each frame is laid out for each shape of screen, so that a phone need not shrink it.
LAYOUTS = {"wide": WIDE, "upright": UPRIGHT, "short": SHORT}
FRAMES_FOR_A_PROCESS = 200  # with fewer, it would spend most of its time on starting


class DrawnFilm(NamedTuple):
    frames: dict[str, list[list[str]]]  # by layout: each frame's elements
    drawing: Drawing  # which knows the sprites, glyphs and letters that they need


def drawn_films(clicks: list[Click]) -> Iterator[DrawnFilm]:
    """In the order of the clicks."""
    films = [film(click) for click in clicks]
    frames = sum(len(each) for each in films)
    processes = min(usable_cores(), frames // FRAMES_FOR_A_PROCESS)
    if processes <= 1:
        yield from map(_drawn, films)
        return
    with local_executor(processes, silent=True) as executor:
        yield from executor.map(_drawn, films)


def _drawn(views: list[View]) -> DrawnFilm:
    drawing = Drawing()
    frames = {}
    for name, size in LAYOUTS.items():
        frames[name] = [drawing.elements(lay_out(view, size, CSS)) for view in views]
    return DrawnFilm(frames, drawing)
