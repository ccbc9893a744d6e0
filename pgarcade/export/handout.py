"""A talk's clicks, as a file to take home."""

from pathlib import Path

from pgarcade.errors import UsageError
from pgarcade.store.files import replacing
from pgarcade.view.view import View

SIZE = (1280, 720)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() != ".pdf":
        raise UsageError(f"Cannot export {path.name}: end it in .pdf.")


def write(path: Path, views: list[View]) -> None:
    from pgarcade.draw.layout import lay_out
    from pgarcade.draw.pdf import write_pdf

    with replacing(path) as scratch:
        write_pdf(scratch, (lay_out(view, SIZE) for view in views))
