"""One prompt and its group of answers, with each token tinted by its weight."""

from pgarcade.render.fonts import PLAIN, width_of
from pgarcade.render.page import LEAST_TEXT, Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Answers

COLUMN = 3.7  # the width of a column of figures, in letters' heights


def draw_answers(page: Page, group: Answers, box: Box) -> None:
    colours, rows = page.colours, group.in_sight(int(box.height / 32) - 2)
    longest = max(width_of("".join(row.tokens)) for row in group.rows)
    height = min(box.height / (len(rows) + 2.2), 72)
    size = max(LEAST_TEXT, min(0.66 * height, box.width / (22 if longest < 10 else 38)))
    page.plate(box)
    box = box.inset(14, 0.1 * height)
    # Short of room, the weight is left to the tint.
    figures = len(group.headings) if box.width > 700 else 1
    right = [box.right - COLUMN * size * (figures - 1 - column) for column in range(figures)]
    page.text(
        group.prompt,
        box.take_top(height).at(0),
        1.1 * size,
        colours.text,
        bold=True,
        room=box.width,
    )
    _, y = box.take_top(height).at()
    page.text(f"{len(group.rows)} tries", (box.x, y), LEAST_TEXT, colours.muted)
    for x, heading in zip(right, group.headings, strict=False):
        page.text(heading, (x, y), LEAST_TEXT, colours.muted, 1)
    for index in rows:
        answer, line = group.rows[index], box.take_top(height).inset(0, 0.08 * height)
        for x, figure, heading in zip(right, answer.figures, group.headings, strict=False):
            ink = colours.by_sign(figure) if "weight" in heading else colours.text
            page.text(figure, (x, line.at()[1]), size, ink, 1, bold=True)
        line.width = right[0] - 3.1 * size - line.x
        for step, (token, tint) in enumerate(zip(answer.tokens, answer.tints, strict=True)):
            if (width := size * width_of(token, PLAIN) + 2) > line.width:
                page.text("…", line.at(0), size, colours.muted)
                break
            page.rect(cell := line.take_left(width, 2), colours.tint(tint), 4)
            page.text(token, cell.at(), size, colours.text, 0.5)
            if group.cursor == (index, step):
                page.rect(cell.inset(-2), colours.accent, 6, 3)
