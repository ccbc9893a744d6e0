"""The lab's three pages."""

import numpy as np

from pgarcade.palette import Palette
from pgarcade.sessions.lab import PAGES, LabShow
from pgarcade.text import figure
from pgarcade.tui.draw import plot
from pgarcade.tui.draw.lines import Line, span, spread, table, wrapped

THEOREM = "∂ρ/∂θ = Σ_s d(s) Σ_a ∂π(s,a)/∂θ · Q(s,a)"


def page(lab: LabShow, width: int, height: int, colours: Palette) -> list[Line]:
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


def _theorem(lab: LabShow, width: int, height: int, colours: Palette) -> list[Line]:
    mdp = lab.study.mdp
    terms = (
        "ρ is the long-run reward for each step, d the stationary distribution, Q differential."
        if mdp.is_average
        else "ρ is the expected return from the start, and d(s) = Σ_t γᵗ Pr(s_t = s)."
    )
    shared = " These states look alike, so they share their logits."
    text = f"{terms} θ is the uniform policy's logits. A finite difference nudges one of them."
    text += shared * (len(lab.study.logits) < mdp.states)
    head = [[span(THEOREM, colours.accent, bold=True)], *wrapped(text, width, colours.muted), []]
    rows = lab.theorem_rows(height - len(head) - 1)
    return [*head, *table(rows, colours, left=(0, 2), gap=3)]


def _estimators(lab: LabShow, width: int, height: int, colours: Palette) -> list[Line]:
    if not lab.clouds:
        return [[span("Sampling…", colours.muted)]]
    rows = table(lab.table, colours, left=(0, 4), chosen=lab.chosen)
    errors = lab.study.off_policy_errors
    note = (
        f"Off-policy's exact errors: state ratio {errors['state_ratio']:.3g}, "
        f"old advantage {errors['old_advantage']:.3g}."
    )
    key = [
        span("✚ true gradient  ", colours.accent),
        span("◆ mean  ", colours.down),
        span("⠪ one episode's estimate", colours.up),
    ]
    below = [spread(key, [span(f"{lab.sampled:,} episodes", colours.muted)], width)]
    cloud = _cloud(lab, width, height - len(rows) - 2, colours)
    return [*rows, [span(f" {note}", colours.muted)], *cloud, *below]


def _cloud(lab: LabShow, width: int, height: int, colours: Palette) -> list[Line]:
    """Along the true gradient and across it, at one scale for every estimator."""
    cloud, dots = lab.clouds[lab.chosen], plot.Dots(width, height)
    reach = np.max([np.percentile(np.abs(c.samples - c.true), 85, axis=0) for c in lab.clouds], 0)
    reach = np.maximum(reach, 1e-12)
    x, y = (0.5 + (cloud.samples - cloud.true) / (2 * reach)).T
    mean = 0.5 + (cloud.mean - cloud.true) / (2 * reach)
    if reach[1] < 1e-6 * reach[0]:  # the gradient has one dimension, so stack the episodes
        y, mean[1] = np.linspace(0, 1, len(y)), 0.5 - 1 / dots.height
    inside = (np.abs(x - 0.5) <= 0.5) & (np.abs(y - 0.5) <= 0.5)
    most = dots.width * dots.height  # more would fill every dot
    dots.points(x[inside][:: len(x) // most + 1], y[inside][:: len(x) // most + 1], colours.up)
    dots.write(mean[0], mean[1], "◆", colours.down)
    dots.write(0.5, 0.5, "✚", colours.accent)
    return dots.lines()


def _learning(lab: LabShow, width: int, height: int, colours: Palette) -> list[Line]:
    rows = table(lab.learning_rows(), colours, inks=(*colours.series[:2], colours.muted), gap=4)
    return [*plot.chart(lab.chart(), width, height - len(rows), colours), *rows]
