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
        if (
            here
            and group.cursor
            and cell_len("".join(answer.tokens[: group.cursor[1]])) > width - 40
        ):
            tokens = [
                span("…"),
                *tokens[max(group.cursor[1] - 2, 0) :],
            ]  # the cursor stays in sight
        figures = [
            span(
                fit(figure, len(name) + 2, True),
                colours.by_sign(figure) if "weight" in name else None,
            )
            for name, figure in zip(headings, answer.figures, strict=False)
        ]
        lines.append(spread([span("▶" if here else " ", colours.accent), *tokens], figures, width))
        lines += [[]] * (height > 2 * len(group.rows))
    return lines
