"""An opened cell's term of the policy gradient theorem, as a table by action."""

from collections.abc import Iterable

from pgarcade.app.tui.draw.maze_tiles import SMALL_ARROWS
from pgarcade.envs.games.level import MOVES
from pgarcade.render.draw.cell_term import short
from pgarcade.render.figures import MazeMapFigure
from pgarcade.render.lines import TextLine, fit, span, wrapped
from pgarcade.render.palette import Palette
from pgarcade.render.view import View

NAME_WIDTH = 5
WIDEST_COLUMN = 10
NEVER_ACTS = "It never acts from this cell, so the cell adds nothing to the gradient."


def cell_term(
    figure: MazeMapFigure, view: View, width: int, height: int, colours: Palette
) -> list[TextLine]:
    term = figure.term(view)
    if not term:
        words = NEVER_ACTS if figure.mapped(view).is_current else "Solving…"
        return wrapped(words, width, colours.muted)
    column = min((width - NAME_WIDTH) // len(MOVES), WIDEST_COLUMN)

    def row(name: str, texts: Iterable[str], signed: bool = False) -> TextLine:
        line = [span(fit(f" {name}", NAME_WIDTH), colours.muted)]
        for text in texts:
            ink = colours.by_sign(text) if signed else colours.text
            line.append(span(fit(text, column, right=True), ink))
        return line

    values = [span(f" V {short(term.value)}", colours.value, bold=True)]
    if term.critic is not None:
        values.append(span(f"   the critic's {short(term.critic)}", colours.muted))
    lines = [
        [span(" d(s) Σₐ ∇π(a|s) Q(s, a)", colours.text, bold=True)],
        values,
        row("", [SMALL_ARROWS[move] for move in MOVES]),
        row("π", [f"{chance:.1%}" for chance in term.probs]),
        row("Q", map(short, term.q)),
        row("Q−V", map(short, term.advantages), signed=True),
        [span(" push on a logit = d π (Q−V)", colours.muted)],
    ]
    for whose, visits in term.visited:
        lines.append([span(f" d = {short(visits, sign=False)} {whose}", colours.visits, bold=True)])
        lines.append(row("push", map(short, term.pushes(visits)), signed=True))
    return lines
