"""The cells of render/answers.py, as shapes."""

from pgarcade.render.answers import AnswerCell, AnswersRoom, arrange, rows_in_sight
from pgarcade.render.fonts import BOLD, width_of
from pgarcade.render.page import CENTRE, LEAST_TEXT, LEFT, RIGHT, Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Answers

SHORTEST_ROW = 32
TALLEST_ROW = 72
ROWS_ABOVE = 2  # the prompt's and the headings'
TOKEN_PADDING = 2
TOKEN_GAP = 2
SHORT_ANSWER = 10  # at a size of 1


def draw_answers(page: Page, group: Answers, box: Box) -> None:
    colours = page.colours
    rows = len(rows_in_sight(group, int(box.height / SHORTEST_ROW) - ROWS_ABOVE))
    height = min(box.height / (rows + ROWS_ABOVE + 0.2), TALLEST_ROW)
    size = _text_size(group, box.width, height)
    page.plate(box)
    box = box.inset(14, 0.1 * height)
    room = AnswersRoom(
        width=box.width,
        rows=rows,
        column_gap=0.7 * size,
        token_width=lambda text: size * width_of(text) + TOKEN_PADDING + TOKEN_GAP,
        figure_width=lambda text: size * width_of(text, BOLD),
        heading_width=lambda text: LEAST_TEXT * width_of(text),
    )
    sheet = arrange(group, room, colours)

    top = box.take_top(height)
    page.text(sheet.prompt, top.at(LEFT), 1.1 * size, colours.text, bold=True, room=top.width)
    headings = box.take_top(height)
    tries = headings.take_left(sheet.answer_width)
    page.text(f"{len(group.rows)} tries", tries.at(LEFT), LEAST_TEXT, colours.muted)
    _draw_columns(page, sheet.headings, headings, size=LEAST_TEXT, bold=False)
    for line in sheet.lines:
        row = box.take_top(height).inset(0, 0.08 * height)
        _draw_tokens(page, line.tokens, row.take_left(sheet.answer_width), size)
        _draw_columns(page, line.figures, row, size=size, bold=True)


def _text_size(group: Answers, width: float, row_height: float) -> float:
    """Short answers, such as sums, are set larger than sentences."""
    longest = max(width_of("".join(row.tokens)) for row in group.rows)
    sizes_across = 22 if longest < SHORT_ANSWER else 38
    return max(LEAST_TEXT, min(0.66 * row_height, width / sizes_across))


def _draw_columns(page: Page, cells: list[AnswerCell], row: Box, size: float, bold: bool) -> None:
    for cell in cells:
        end = row.take_left(cell.width).at(RIGHT)
        page.text(cell.text, end, size, cell.ink, align=RIGHT, bold=bold)


def _draw_tokens(page: Page, cells: list[AnswerCell], row: Box, size: float) -> None:
    cursor = None
    for cell in cells:
        place = row.take_left(cell.width - TOKEN_GAP, gap=TOKEN_GAP)
        if cell.tint:
            page.rect(place, cell.tint, radius=4)
        page.text(cell.text, place.at(), size, cell.ink, align=CENTRE)
        if cell.is_cursor:
            cursor = place
    if cursor:
        page.rect(cursor.inset(-2), page.colours.accent, radius=6, outline=3)
