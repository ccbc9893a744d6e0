"""A talk's clicks, as a file to take home: a PDF, or a page that plays them."""

from dataclasses import replace
from pathlib import Path

from pgarcade.errors import UsageError
from pgarcade.export.drawn_films import LAYOUTS, WIDE, DrawnFilm, drawn_films
from pgarcade.export.page import JsonObject, page, still
from pgarcade.render.layout import lay_out
from pgarcade.render.page import LEAST_TEXT
from pgarcade.render.painters.pdf import write_pdf
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.view import Click, Table, View
from pgarcade.runs.store.files import replacing
from pgarcade.waiting import with_progress


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".pdf", ".html"):
        raise UsageError(f"Cannot export {path.name}: end it in .pdf or .html.")


def write(path: Path, clicks: list[Click], light: bool, notes: bool) -> None:
    with replacing(path) as scratch:
        if path.suffix.lower() == ".pdf":
            stills = with_progress(_with_divider(clicks, has_pages=True), "Drawing")
            views = (replace(each.still, light=light) for each in stills)
            write_pdf(scratch, (lay_out(each, WIDE) for each in views))
        else:
            scratch.write_text(_talk_page(clicks, notes), encoding="utf-8")


def _with_divider(clicks: list[Click], has_pages: bool) -> list[Click]:
    """Where stills follow one another, a list of the spare scenes parts them from the talk."""
    talk = [click for click in clicks if not click.spare]
    spares = [click for click in clicks if click.spare]
    if not spares:
        return talk
    divider_page = len(talk) + 1
    openings: dict[int, tuple[str, ...]] = {}
    for page_number, click in enumerate(spares, start=divider_page + 1):
        openings.setdefault(click.scene, (_title(click.still), str(page_number)))
    rows = [("Spare scenes", "page"), *openings.values()]
    if not has_pages:
        rows = [row[:1] for row in rows]
    questions = View(heading=("Questions", "after the talk"), table=Table(tuple(rows)))
    divider = Click(spares[0].scene, questions, notes="", spare=True)
    return [*talk, divider, *spares]


class ShapeNumbers:
    """Most shapes are the same from one frame to the next, so the page holds each only once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}  # by the shape's SVG element

    def of_frame(self, elements: list[str]) -> list[int]:
        return [self.numbers.setdefault(element, len(self.numbers)) for element in elements]


def _talk_page(clicks: list[Click], with_notes: bool) -> str:
    if not with_notes:
        clicks = [replace(click, notes="") for click in clicks]
    drawing = Drawing()
    shapes = ShapeNumbers()
    described = []
    films = with_progress(drawn_films(clicks), "Drawing", total=len(clicks))
    for click, film in zip(clicks, films, strict=True):
        drawing.include(film.drawing)
        described.append(_click_data(click, film, shapes))
    stills = []
    for click in _with_divider(clicks, has_pages=False):
        caption = f"Notes: {click.notes}" if click.notes else ""
        stills.append(still(drawing, click.still, caption))
    data = {
        "boxes": {name: vars(lay_out(View(), size).box) for name, size in LAYOUTS.items()},
        "least_text": LEAST_TEXT,
        "fps": Click.FPS,
        "clicks": described,
        "shapes": list(shapes.numbers),
    }
    return page("talk", title=_title(clicks[0].still), data=data, drawing=drawing, stills=stills)


def _click_data(click: Click, film: DrawnFilm, shapes: ShapeNumbers) -> JsonObject:
    """One click, as assets/page/talk.js reads it."""
    data: JsonObject = {
        "scene": click.scene,
        "title": _title(click.still),
        "words": _words(click.still),
        "notes": click.notes,
        "spare": click.spare,
    }
    for name, frames in film.frames.items():
        data[name] = [shapes.of_frame(elements) for elements in frames]
    return data


def _title(view: View) -> str:
    if not view.heading:
        return ""
    title, _ = view.heading
    return title


def _words(view: View) -> str:
    """The caption, and the large lines of any View but a page of the lab."""
    sentences = [view.caption]
    if not view.tabs:
        sentences += view.lines
    return " ".join(sentence for sentence in sentences if sentence)
