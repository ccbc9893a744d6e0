"""The lab's three pages."""

from rich.segment import Segment

from pgarcade.lab.study import BACKWARDS, LEGEND
from pgarcade.modes.lab import PAGES, THEOREM, LabMode
from pgarcade.text import figure
from pgarcade.tui.draw import plot
from pgarcade.tui.draw.lines import Line, span, spread, table, wrapped
from pgarcade.view.chart import Cloud
from pgarcade.view.palette import Palette

LEAST_CLOUD_ROWS = 4


def page(lab: LabMode, width: int, height: int, colours: Palette) -> list[Line]:
    tabs = [
        span(f" {name} ", colours.background, colours.accent, bold=True)
        if name == lab.page
        else span(f" {name} ", colours.muted)
        for name in PAGES
    ]
    values = f"uniform {figure(lab.study.exact.value)} · best {figure(lab.study.optimum)}"
    draw = {"theorem": _theorem, "estimators": _estimators, "learning": _learning}[lab.page]
    top = spread(tabs, [span(values, colours.muted)], width)
    return [top, [], *draw(lab, width, height - 2, colours)]


def _theorem(lab: LabMode, width: int, height: int, colours: Palette) -> list[Line]:
    mdp = lab.study.mdp
    terms = (
        "ρ is the long-run reward for each step, d the stationary distribution, Q differential."
        if mdp.is_average
        else "ρ is the expected return from the start, and d(s) = Σₜ γᵗ Pr(sₜ = s)."
    )
    shared = " These states look alike, so they share their logits."
    text = f"{terms} θ is the uniform policy's logits. A finite difference nudges one of them."
    text += shared * (len(lab.study.logits) < mdp.states)
    head = [[span(THEOREM, colours.accent, bold=True)], *wrapped(text, width, colours.muted), []]
    rows = lab.theorem_rows(height - len(head) - 1)
    return [*head, *table(rows, colours, left=(0, 2), gap=3)]


def _estimators(lab: LabMode, width: int, height: int, colours: Palette) -> list[Line]:
    if not lab.clouds:
        return [[span("Sampling…", colours.muted)]]
    name, *_, note = lab.table[lab.chosen + 1]
    errors = lab.study.off_policy_errors
    exact_errors = (
        f"Off-policy's exact errors: state ratio {errors['state_ratio']:.3g}, "
        f"old advantage {errors['old_advantage']:.3g}."
    )
    texts = [BACKWARDS] * lab.backwards + [LEGEND]
    texts.insert(0 if name == "off-policy" else len(texts), exact_errors)
    rows = table(lab.table, colours, left=(0, 6), chosen=lab.chosen)
    if Segment.get_line_length(rows[0]) > width:  # no room for every note
        rows = table([row[:-1] for row in lab.table], colours, chosen=lab.chosen)
        rows.append([span(f"{name}: {note}", colours.text)])
    for text in texts:  # as many as leave room for the cloud
        lines = wrapped(text, width, colours.muted)
        if len(rows) + len(lines) + LEAST_CLOUD_ROWS >= height:
            break
        rows += lines
    key = [
        span("✚ true gradient  ", colours.accent),
        span("◆ mean  ", colours.down),
        span("⠪ one episode's estimate", colours.up),
    ]
    below = [spread(key, [span(f"{lab.sampled:,} episodes", colours.muted)], width)]
    cloud = _cloud(lab.clouds[lab.chosen], width, height - len(rows) - 1, colours)
    return [*rows, *cloud, *below]


def _cloud(cloud: Cloud, width: int, height: int, colours: Palette) -> list[Line]:
    dots = plot.Dots(width, height)
    x, y = cloud.points[:: len(cloud.points) // (dots.width * dots.height) + 1].T
    dots.points(x, y, colours.up)
    dots.write(*cloud.mean, "◆", colours.down)
    dots.write(0.5, 0.5, "✚", colours.accent)
    return dots.lines()


def _learning(lab: LabMode, width: int, height: int, colours: Palette) -> list[Line]:
    rows = table(lab.learning_rows(), colours, inks=(*colours.series[:2], colours.muted), gap=4)
    return [*plot.chart(lab.chart(), width, height - len(rows), colours), *rows]
