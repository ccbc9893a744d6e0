"""A talk's clicks, as a file to take home."""

import json
from dataclasses import replace
from pathlib import Path

from pgarcade.errors import UsageError
from pgarcade.export.page import packed, page
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.view import Click, View
from pgarcade.runs.store.files import replacing

SIZE = (1280, 720)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".pdf", ".html"):
        raise UsageError(f"Cannot export {path.name}: end it in .pdf or .html.")


def write(path: Path, clicks: list[Click], light: bool, notes: bool) -> None:
    from pgarcade.render.layout import lay_out
    from pgarcade.render.painters.pdf import write_pdf

    with replacing(path) as scratch:
        if path.suffix.lower() == ".pdf":
            write_pdf(scratch, (lay_out(replace(each.still, light=light), SIZE) for each in clicks))
        else:
            scratch.write_text(_talk_page(clicks, notes), encoding="utf-8")


def _talk_page(clicks: list[Click], notes: bool) -> str:
    from pgarcade.render.layout import lay_out

    element = Drawing().element

    shapes: dict[str, int] = {}  # most are the same from one frame to the next

    def frame(view: View) -> list[int]:
        drawn = (json.dumps(element(shape)) for shape in lay_out(view, SIZE).shapes)
        return [shapes.setdefault(each, len(shapes)) for each in drawn]

    film: dict[str, object] = {
        theme: [
            [
                frame(replace(view, light=theme == "light"))
                for view in (*c.before, c.still, *c.after)
            ]
            for c in clicks
        ]
        for theme in ("dark", "light")
    }
    film["shapes"] = list(map(json.loads, shapes))
    box, about = lay_out(View(), SIZE).box, []
    for each in clicks:
        view = each.still
        words = " ".join(filter(None, (view.caption, *(() if view.tabs else view.lines))))
        about.append({"still": len(each.before), "words": words, "notes": each.notes * notes})
    data = {
        "box": f"0 0 {box.width:.1f} {box.height:.1f}",
        "fps": Click.FPS,
        "clicks": about,
        "film": packed(film),
    }
    return page("talk", (clicks[0].still.heading or ("",))[0], data)
