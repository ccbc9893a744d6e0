"""The cells of render/answers.py, as lines of text."""

from rich.cells import cell_len
from rich.segment import Segment

from pgarcade.app.tui.draw.lines import padded, spread
from pgarcade.render.answers import AnswerCell, AnswersRoom, arrange
from pgarcade.render.lines import TextLine, fit, span
from pgarcade.render.palette import Palette
from pgarcade.render.view import Answers

POINTER_WIDTH = 1


def answers(group: Answers, width: int, height: int, colours: Palette) -> list[TextLine]:
    room = AnswersRoom(
        width=width - POINTER_WIDTH,
        rows=height - 1,
        column_gap=2,
        token_width=cell_len,
        figure_width=cell_len,
        heading_width=cell_len,
    )
    sheet = arrange(group, room, colours)
    prompt = span(sheet.prompt, colours.text, bold=True)
    lines = [spread([prompt], _columns(sheet.headings), width)]
    is_double_spaced = height > 2 * len(group.rows)
    for line in sheet.lines:
        pointer = span("▶" if line.has_cursor else " ", colours.accent)
        tokens = [_token(cell, colours) for cell in line.tokens]
        lines.append([pointer, *padded(tokens, int(sheet.answer_width)), *_columns(line.figures)])
        if is_double_spaced:
            lines.append([])
    return lines


def _token(cell: AnswerCell, colours: Palette) -> Segment:
    if cell.is_cursor:
        return span(cell.text, colours.background, on=colours.accent, bold=True)
    return span(cell.text, cell.ink, on=cell.tint)


def _columns(cells: list[AnswerCell]) -> TextLine:
    return [span(fit(cell.text, int(cell.width), right=True), cell.ink) for cell in cells]
