"""A slide's text, maths and image, read from a script."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from PIL import Image, ImageOps

from pgarcade import paths
from pgarcade.data.settings.rules import words
from pgarcade.errors import UsageError
from pgarcade.render.figures import Block, Slide
from pgarcade.render.view import View
from pgarcade.text import label, plain

MAX_PIXELS = 50_000_000
KEPT_SIZE = (1920, 1080)
MAX_FORMULAS = 8
# What TOML makes of \frac, \theta, \rho, \beta or \nabla inside double quotes.
LOST_BACKSLASH = re.compile(r"[\f\b]|[\t\r][a-z]|\n(abla|eq|otin|u\b|e\b)")
ESCAPES = "In double quotes, TOML reads the \\n of \\nabla as a new line, and so on."


def read_maths(typed: object) -> tuple[str, ...]:
    from pgarcade.render.maths import typeset  # Matplotlib is slow to load

    texts = [
        each if isinstance(each, str) else words("maths", each)
        for each in (typed if isinstance(typed, list) else [typed])
    ]
    if any(map(LOST_BACKSLASH.search, texts)):
        raise UsageError(f"Put maths in single quotes. {ESCAPES}")
    lines = (line for text in texts for line in words("maths", text).splitlines())
    maths = tuple(filter(None, (label(line, 1000).strip("$ ") for line in lines)))
    if len(maths) > MAX_FORMULAS:
        raise UsageError(f"A slide has room for {MAX_FORMULAS} lines of maths.")
    for line in maths:
        typeset(line)
    return maths


def read_slide(table: dict[str, Any], folder: Path) -> View:
    maths, name = read_maths(table.get("maths", "")), words("image", table.get("image", ""))
    text = table.get("text", "")
    if isinstance(text, str) and any(map(LOST_BACKSLASH.search, re.findall(r"\$[^$]+\$", text))):
        raise UsageError(f"Put a text that holds maths in single quotes. {ESCAPES}")
    blocks = blocks_of(words("text", text.expandtabs(4) if isinstance(text, str) else text))
    if not (blocks or maths or name):
        raise UsageError("A slide needs text, maths or an image.")
    slide = Slide(blocks, maths, _image(paths.typed(name, folder)) if name else None)
    texts = (
        " ".join([block.mark, *("".join(text for text, _ in cell) for cell in block.cells)]).strip()
        for block in blocks
    )
    return View("", lines=(*maths, *texts), figure=slide)


def _image(path: Path) -> np.ndarray:
    try:
        with Image.open(path, formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UsageError(f"The image {path} is past the limit of 50 million pixels.")
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # 16 bits of grey, which converting would clip
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            upright.thumbnail(KEPT_SIZE)
            paper = Image.new("RGBA", upright.size, "white")
            return np.asarray(Image.alpha_composite(paper, upright.convert("RGBA")).convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"Cannot show the image {path}: {label(error, 200)}") from error


def blocks_of(markdown: str) -> tuple[Block, ...]:
    """Headings, paragraphs, lists, tables, code, emphasis and $maths$. The rest is left as text."""
    parser = MarkdownIt("zero").use(dollarmath_plugin, allow_space=False, allow_digits=False)
    parser.enable(["heading", "list", "fence", "table", "emphasis", "backticks", "escape"])
    parser.disable("math_block")
    return tuple(_blocks(SyntaxTreeNode(parser.parse(plain(markdown))), "", 0))


def _blocks(node: SyntaxTreeNode, mark: str, depth: int) -> Iterator[Block]:
    for index, child in enumerate(node.children):
        match child.type:
            case "fence":
                yield from (
                    Block("code", (((line, "code"),),), "", depth)
                    for line in child.content.splitlines()
                )
            case "heading" | "paragraph":
                kind = "heading" if child.type == "heading" else "plain"
                yield Block(child.type, (tuple(_spans(child, kind)),), "" if index else mark, depth)
            case "tr":
                kind = "heading" if node.type == "thead" else "plain"
                yield Block(
                    "row", tuple(tuple(_spans(cell, kind)) for cell in child.children), "", depth
                )
            case "list_item":
                number = f"{int(node.attrs.get('start', 1)) + index}."
                yield from _blocks(child, number if node.type == "ordered_list" else "•", depth + 1)
            case _:
                yield from _blocks(child, "", depth)


def _spans(node: SyntaxTreeNode, kind: str) -> Iterator[tuple[str, str]]:
    for child in node.children:
        if child.type == "math_inline":
            yield from ((tex, "maths") for tex in read_maths(child.content))
        elif child.type in ("inline", "em", "strong"):
            yield from _spans(child, kind if child.type == "inline" else "strong")
        elif child.content:
            yield child.content.replace("\n", " "), "code" if child.type == "code_inline" else kind
