"""A language model's answers, one to a line, with each token tinted by its weight."""

from rich.cells import cell_len

from pgarcade.app.tui.draw.lines import TextLine, fit, span, spread
from pgarcade.render.palette import Palette
from pgarcade.render.view import Answers


def answers(group: Answers, width: int, height: int, colours: Palette) -> list[TextLine]:
    headings = group.headings if width > 50 else group.headings[:1]
    named = [span(f"  {each}", colours.muted) for each in headings]
    lines = [spread([span(group.prompt, colours.text, bold=True)], named, width)]
    for index in group.in_sight(height - 1):
        answer, here = group.rows[index], group.cursor and group.cursor[0] == index
        tokens = [
            span(token, colours.background, colours.accent, bold=True)
            if group.cursor == (index, step)
            else span(token, colours.text, colours.tint(tint))
            for step, (token, tint) in enumerate(zip(answer.tokens, answer.tints, strict=True))
        ]
        at = group.cursor[1] if group.cursor else 0
        if here and cell_len("".join(answer.tokens[:at])) > width - 40:
            tokens = [span("…"), *tokens[max(at - 2, 0) :]]  # the cursor stays in sight
        figures = []
        for name, figure in zip(headings, answer.figures, strict=False):
            ink = colours.by_sign(figure) if "weight" in name else None
            figures.append(span(fit(figure, len(name) + 2, True), ink))
        lines.append(spread([span("▶" if here else " ", colours.accent), *tokens], figures, width))
        lines += [[]] * (height > 2 * len(group.rows))
    return lines
