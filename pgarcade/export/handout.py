"""A talk's clicks, as a file to take home."""

from dataclasses import replace
from pathlib import Path

from pgarcade.errors import UsageError
from pgarcade.export.page import UPRIGHT, page, still
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.pdf import write_pdf
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.palette import CSS
from pgarcade.render.view import Click, View
from pgarcade.runs.store.files import replacing
from pgarcade.waiting import with_progress

WIDE = (1280, 720)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".pdf", ".html"):
        raise UsageError(f"Cannot export {path.name}: end it in .pdf or .html.")


def write(path: Path, clicks: list[Click], light: bool, notes: bool) -> None:
    with replacing(path) as scratch:
        if path.suffix.lower() == ".pdf":
            stills = (replace(each.still, light=light) for each in with_progress(clicks, "Drawing"))
            write_pdf(scratch, (lay_out(each, WIDE) for each in stills))
        else:
            scratch.write_text(_talk_page(clicks, notes), encoding="utf-8")


def _talk_page(clicks: list[Click], notes: bool) -> str:
    """Each frame is laid out twice, so that a phone held upright need not shrink it."""
    drawing, sizes = Drawing(), {"wide": WIDE, "upright": UPRIGHT}
    shapes: dict[str, int] = {}  # most are the same from one frame to the next

    def frame(view: View, size: tuple[int, int]) -> list[int]:
        drawn = drawing.elements(lay_out(view, size, CSS))
        return [shapes.setdefault(each, len(shapes)) for each in drawn]

    about, stills = [], []
    for click in with_progress(clicks, "Drawing"):
        view, film = click.still, (*click.before, click.still, *click.after)
        words = " ".join(filter(None, (view.caption, *(() if view.tabs else view.lines))))
        title = (view.heading or ("",))[0]
        about.append(
            {"scene": click.scene, "title": title, "words": words, "notes": click.notes * notes}
            | {"still": len(click.before)}
            | {name: [frame(each, size) for each in film] for name, size in sizes.items()}
        )
        stills.append(
            still(drawing, view, f"Notes: {click.notes}" if notes and click.notes else "")
        )
    boxes = {name: vars(lay_out(View(), size).box) for name, size in sizes.items()}
    data = {"boxes": boxes, "fps": Click.FPS, "clicks": about, "shapes": list(shapes)}
    return page("talk", (clicks[0].still.heading or ("",))[0], data, drawing, stills)
