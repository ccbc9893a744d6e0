"""Lines of text, with what a pointer would act on at each place in them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rich.segment import Segment
from textual.geometry import Offset, Region

from pgarcade.app.tui.draw.lines import beside
from pgarcade.data.targets import Target
from pgarcade.render.lines import TextLine, span


class LinePiece(NamedTuple):
    """A stretch of one line. With a target, it is a button."""

    spans: TextLine
    target: Target | None = None

    @property
    def width(self) -> int:
        return Segment.get_line_length(self.spans)


@dataclass
class TextDrawing:
    lines: list[TextLine] = field(default_factory=list)
    targets: list[tuple[Region, Target]] = field(default_factory=list)

    def target_at(self, place: Offset) -> Target | None:
        for region, target in self.targets:
            if region.contains_point(place):
                return target
        return None

    def add_row(self, pieces: list[LinePiece]) -> None:
        line: TextLine = []
        x = 0
        for piece in pieces:
            if piece.target:
                self.targets.append((Region(x, len(self.lines), piece.width, 1), piece.target))
            line += piece.spans
            x += piece.width
        self.lines.append(line)

    def add_flowing(self, pieces: list[LinePiece], width: int, gap: int = 1) -> None:
        """On as few rows as will hold them, like the words of a paragraph."""
        row: list[LinePiece] = []
        for piece in pieces:
            if row and sum(each.width for each in row) + piece.width > width:
                self.add_row(row)
                row = []
            row += [piece, LinePiece([span(" " * gap)])]
        if row:
            self.add_row(row)

    def moved(self, across: int = 0, down: int = 0) -> "TextDrawing":
        """With so many blank columns before it, and rows above it."""
        by = Offset(max(across, 0), max(down, 0))
        above: list[TextLine] = [[] for _ in range(by.y)]
        lines = [[span(" " * by.x), *line] for line in self.lines]
        return TextDrawing(
            above + lines, [(region + by, target) for region, target in self.targets]
        )


def in_columns(drawings: list[TextDrawing], width: int) -> TextDrawing:
    """Side by side, each in a column of this width."""
    whole = TextDrawing(beside([drawing.lines for drawing in drawings], width))
    for index, drawing in enumerate(drawings):
        whole.targets += drawing.moved(across=index * width).targets
    return whole
