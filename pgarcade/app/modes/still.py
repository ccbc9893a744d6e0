"""A View that stands still: a slide, or an earlier moment of a talk."""

from markdown_it import MarkdownIt

from pgarcade.app.modes.mode import Mode
from pgarcade.render.figures import Block
from pgarcade.render.view import View
from pgarcade.text import plain


class StillMode(Mode):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view

    def tick(self, seconds: float) -> None:
        pass

    def view(self) -> View:
        return self._view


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
