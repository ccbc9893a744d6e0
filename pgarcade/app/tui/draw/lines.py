"""Ways to arrange lines of styled text."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.segment import Segment

from pgarcade.render.lines import TextLine, fit, span, style, table, wrapped

__all__ = [
    "TextLine",
    "beside",
    "centred",
    "fit",
    "middled",
    "padded",
    "span",
    "spread",
    "style",
    "table",
    "wrapped",
]


def padded(line: TextLine, width: int) -> TextLine:
    return Segment.adjust_line_length(line, max(width, 0))


def spread(left: TextLine, right: TextLine, width: int) -> TextLine:
    """One at each edge. The left gives way."""
    room = width - Segment.get_line_length(right) - 1
    return [*padded(left, room), span(" "), *right]


def beside(blocks: Sequence[list[TextLine]], width: int) -> list[TextLine]:
    """Blocks as columns, each of this width."""
    lines = []
    for parts in zip_longest(*blocks, fillvalue=TextLine()):
        line = []
        for part in parts:
            line += padded(part, width)
        lines.append(line)
    return lines


def centred(block: list[TextLine], width: int) -> list[TextLine]:
    widest = max(map(Segment.get_line_length, block), default=0)
    margin = max((width - widest) // 2, 0)
    return [[span(" " * margin), *line] for line in block]


def middled(block: list[TextLine], width: int, height: int) -> list[TextLine]:
    """Centred both across and down."""
    above: list[TextLine] = [[] for _ in range((height - len(block)) // 2)]
    return above + centred(block, width)
