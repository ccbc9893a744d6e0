"""A run as a page: one fresh episode of each milestone, weighed by each estimator."""

import html
from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.formula import estimator_name
from pgarcade.export.episodes import Projector
from pgarcade.export.page import page, still
from pgarcade.export.page_episode import described
from pgarcade.export.views import Filmed, Replayed
from pgarcade.inspector.explain import story
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.draw import axes
from pgarcade.render.page import WIDE, Page
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.palette import CSS
from pgarcade.render.shapes import Box
from pgarcade.text import count, number
from pgarcade.waiting import with_progress

MOST_BYTES, MOST_PICTURE_BYTES = 3_000_000, 1_000_000
CURVE_SIZE = (660, 300)


def run_page(saved: Snapshot, milestone: int = -1, seed: int = 0, greedy: bool = False) -> str:
    """It opens at `milestone` or, by default, halfway to the goal, where there is most to see."""
    means = [each.mean_return for each in saved.milestones]
    first = saved.info.halfway(means) if milestone == -1 else milestone % len(means)
    chief = sorted({0, first, len(means) - 1})
    shown = chief if saved.info.heavy else range(len(means))  # an emulator is slow to play
    drawing, stills, milestones = Drawing(), [], {}
    curve, places = _curve(saved, drawing)
    with Projector(saved, seed, greedy) as projector:
        for index in with_progress(shown, "Playing each milestone"):
            there, replayed = saved.milestones[index], Replayed(projector, index)
            about = f"after {count(there.steps)} steps, average score {number(there.mean_return)}"
            about = about if there.steps else "untrained"
            filmed: list[Filmed] = [replayed]
            if saved.info.is_text:
                filmed = [Filmed([answer], saved.info) for answer in saved.answers(index)]
            episodes = [
                described(each, drawing, MOST_PICTURE_BYTES // len(shown)) for each in filmed
            ]
            milestones[index] = {"about": about, "episodes": episodes, "place": places[index]}
            stills += [_still(replayed, drawing, about.capitalize())] if index in chief else []
    while True:  # past the limit, the largest of the lesser milestones goes
        more = {"first": sorted(milestones).index(first), "curve": curve}
        kept = list(milestones.values())
        text = _page(saved.title, replayed, kept, more, drawing, [*stills, curve])
        if len(text.encode()) <= MOST_BYTES or not (lesser := milestones.keys() - chief):
            return text
        del milestones[max(lesser, key=lambda index: len(str(milestones[index])))]


def episode_page(filmed: Filmed, title: str) -> str:
    """Of one episode, with no run behind it."""
    episodes = [described(filmed, drawing := Drawing(), MOST_PICTURE_BYTES)]
    stills = [_still(filmed, drawing, "Recorded")]
    return _page(title, filmed, [{"about": "recorded", "episodes": episodes}], {}, drawing, stills)


def _page(
    title: str, last: Filmed, milestones: list[Any], more: Any, drawing: Drawing, stills: list[str]
) -> str:
    spec, info = last.reading.spec_at(last.reading.episode.first), last.info
    data = {"recipe": estimator_name(spec), "gamma": spec.gamma, "milestones": milestones, **more}
    stills = [*stills, f"<p>{html.escape(info.no_picture)}</p>"]
    return page("run", title, data | {"fps": info.fps, "note": info.no_picture}, drawing, stills)


def _still(filmed: Filmed, drawing: Drawing, title: str) -> str:
    view = filmed.still(title)
    return still(drawing, view, story(filmed.reading, filmed.run.playhead.step))


def _curve(saved: Snapshot, drawing: Drawing) -> tuple[str, list[tuple[float, float]]]:
    """The window's own chart, and where on it each milestone lies."""
    sheet, points = Page(WIDE, CSS), saved.curves.mean.points
    sheet.box, sheet.shapes = Box(0, 0, *CURVE_SIZE), []
    chart = Chart(
        (returns_of([saved.curves]),), saved.info.levels, least_width=saved.progress.steps or 1
    )
    scores, *_ = axes.chart(sheet, chart, replace(sheet.box))
    steps = [each.steps for each in saved.milestones]
    heights = np.interp(steps, *points.T) if len(points) else np.zeros(len(steps))
    return drawing.svg(sheet), list(map(scores.at, steps, heights.tolist()))
