"""A slide's text, maths and image, read from a script."""

from pathlib import Path
from typing import Any

import numpy as np
from markdown_it import MarkdownIt
from PIL import Image

from pgarcade import paths
from pgarcade.data.settings.rules import words
from pgarcade.errors import UsageError
from pgarcade.render.figures import Block, Slide
from pgarcade.render.view import View
from pgarcade.text import label, plain

MAX_PIXELS = 50_000_000
KEPT_SIZE = (1920, 1080)
MAX_FORMULAS = 8


def read_slide(table: dict[str, Any], folder: Path) -> View:
    from pgarcade.render.draw.slide import typeset  # Matplotlib is slow to load

    typed = table.get("maths", "")
    lines = typed if isinstance(typed, list) else words("maths", typed).splitlines()
    maths = tuple(filter(None, (label(words("maths", line), 1000).strip("$ ") for line in lines)))
    if len(maths) > MAX_FORMULAS:
        raise UsageError(f"A slide has room for {MAX_FORMULAS} lines of maths.")
    for line in maths:
        typeset(line)
    blocks, name = (
        blocks_of(words("text", table.get("text", ""))),
        words("image", table.get("image", "")),
    )
    if not (blocks or maths or name):
        raise UsageError("A slide needs text, maths or an image.")
    slide = Slide(blocks, maths, _image(paths.typed(name, folder)) if name else None)
    texts = ("• " * (b.style == "bullet") + "".join(text for text, _ in b.spans) for b in blocks)
    return View("", lines=(*maths, *texts), figure=slide)


def _image(path: Path) -> np.ndarray:
    try:
        with Image.open(path, formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UsageError(f"The image {path} is past the limit of 50 million pixels.")
            image.thumbnail(KEPT_SIZE)
            paper = Image.new("RGBA", image.size, "white")
            return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"Cannot show the image {path}: {label(error, 200)}") from error


def blocks_of(markdown: str) -> tuple[Block, ...]:
    """Headings, paragraphs, lists, code and emphasis. Any other markup is left as text."""
    blocks: list[Block] = []
    within: list[str] = []  # the tags that are open
    for token in (
        MarkdownIt("zero")
        .enable(["heading", "list", "fence", "emphasis", "backticks", "escape"])
        .parse(plain(markdown))
    ):
        if token.type == "fence":
            blocks += [Block("code", ((line, False),)) for line in token.content.splitlines()]
        elif token.type == "inline":
            spans, depth = [], 0
            for child in token.children or ():
                depth += child.nesting
                spans.append(
                    (child.content.replace("\n", " "), depth > 0 or child.type == "code_inline")
                )
            style = "bullet" if "li" in within else "paragraph" if "p" in within else "heading"
            blocks.append(Block(style, tuple(span for span in spans if span[0])))
        elif token.nesting:
            within = [*within, token.tag] if token.nesting > 0 else within[:-1]
    return tuple(blocks)
