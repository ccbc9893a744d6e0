"""A View as a picture file. Run as a child process, it saves one for the app and exits."""

from pathlib import Path

from PIL import Image

from pgarcade.data.messages import Notice
from pgarcade.errors import PgarcadeError
from pgarcade.processes import connect_to_parent, receive
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.svg import to_svg
from pgarcade.render.view import View
from pgarcade.runs.store.files import replacing

SIZE = (1280, 720)


def write_view(path: Path, view: View, size: tuple[int, int] = SIZE) -> None:
    with replacing(path) as scratch:
        if path.suffix.lower() == ".svg":
            scratch.write_text(to_svg(lay_out(view, size)), encoding="utf-8")
        else:
            from pgarcade.render.painters.raster import render_all  # an SVG needs no pygame

            pixels = next(render_all([view], size))
            Image.fromarray(pixels).save(scratch, "PNG")


def main() -> None:
    """Take one View and a path from the app, save both kinds of file, and report."""
    incoming, outbox = connect_to_parent()
    view, stem = next(receive(incoming))
    try:
        for suffix in (".svg", ".png"):
            write_view(stem.with_suffix(suffix), view)
        outbox.send(Notice(f"Saved {stem}.svg and .png"))
    except PgarcadeError as error:
        outbox.send(Notice(str(error)))
    outbox.close(wait=2)


if __name__ == "__main__":
    main()
