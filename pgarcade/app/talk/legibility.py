"""Whether a room could read a talk's pages."""

from pgarcade.render.figures import Slide
from pgarcade.render.fonts import missing_letters
from pgarcade.render.layout import lay_out
from pgarcade.render.page import LEAST_TEXT
from pgarcade.render.shapes import Text
from pgarcade.render.view import View

PROJECTOR = (1920, 1080)
MOST_LETTERS_NAMED = 20


def legibility_warnings(pages: list[View]) -> list[str]:
    warnings = []
    letters = _letters_with_no_font(pages)
    if letters:
        warnings.append(
            f"No font here has {letters[:MOST_LETTERS_NAMED]}, so the window shows boxes. "
            "Install one that has them, such as Noto Sans CJK."
        )
    if any(_is_crowded_slide(page) for page in pages):
        warnings.append("A slide holds so much that its text is too small to read from afar.")
    return warnings


def _letters_with_no_font(pages: list[View]) -> str:
    texts = []
    for page in pages:
        texts.append(page.caption)
        if page.heading:
            texts += page.heading
        texts += page.lines
    letters = "".join(missing_letters(text) for text in texts)
    return "".join(dict.fromkeys(letters))  # each once, in order


def _is_crowded_slide(page: View) -> bool:
    if not isinstance(page.figure, Slide):
        return False
    shapes = lay_out(page, PROJECTOR).shapes
    return any(isinstance(shape, Text) and shape.size < LEAST_TEXT for shape in shapes)
