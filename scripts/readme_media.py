"""Make the README's pictures from a real run: python scripts/readme_media.py"""

import asyncio
import contextlib
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pgarcade.app.tui.app import Arcade
from pgarcade.data.settings.job import Job, Source
from pgarcade.envs.games import GAMES
from pgarcade.export.video import write_gif
from pgarcade.export.views import Replayed
from pgarcade.inspector.panel import panel_of
from pgarcade.render.art.scenes import scene
from pgarcade.render.art.sprites import composed
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.view import View
from pgarcade.runs.store import opening
from pgarcade.text import count

DOCS = Path(__file__).parent.parent / "docs"
CELL, SIZE = (9, 18), (880, 495)
HALF_TRAINED = 50_000  # steps


def photograph(app: Arcade) -> Image.Image:
    """The app's own cells, drawn one by one in a font that Matplotlib ships."""
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    plain, bold = (
        ImageFont.truetype(fonts / f"DejaVuSansMono{end}.ttf", 15) for end in ("", "-Bold")
    )
    dots = ImageFont.truetype(fonts / "DejaVuSans.ttf", 13)
    image = Image.new("RGB", (app.size.width * CELL[0], app.size.height * CELL[1]))
    pen = ImageDraw.Draw(image)
    # Textual's public screenshots are SVG, and it has no public way to read its cells.
    strips = app.screen._compositor.render_strips()  # noqa: SLF001
    for y, strip in enumerate(strips):
        cells = [(letter, segment.style) for segment in strip for letter in segment.text]
        for x, (letter, style) in enumerate(cells):
            left, top = x * CELL[0], y * CELL[1]
            pen.rectangle((left, top, left + CELL[0], top + CELL[1]), tuple(style.bgcolor.triplet))
            if letter != " ":
                font = dots if "⠀" <= letter <= "⣿" else bold if style.bold else plain
                pen.text((left, top), letter, tuple(style.color.triplet), font)
    return image


async def inspector() -> Image.Image:
    job = Job({"env": "catch", "seed": 0}, open_ended=True)
    app = Arcade(lambda app: app.watch_job(job, pace=2), window=False)
    with contextlib.closing(app.hub):
        async with app.run_test(size=(100, 28)) as pilot:
            assert app.stage
            while app.stage.mode.run.steps < HALF_TRAINED:
                await pilot.pause(0.1)
            await pilot.press("space")
            while not app.stage.mode.settled:
                await pilot.pause(0.1)
            await pilot.press("p", *["left"] * 4)
            await pilot.pause(0.5)
            return photograph(app)


def learning() -> None:
    """One seed's fruit, faced by each milestone in turn."""
    run = opening.open_run(Source("catch"))
    views = []
    for milestone, steps in ((0, 46), (3, 31), (-1, 61)):
        episode, there = (
            Replayed.once(run, milestone, seed=1, greedy=False),
            run.milestones[milestone],
        )
        episode.run.label = f"after {count(there.steps)} steps" if there.steps else "untrained"
        chart = Chart((returns_of([run.curves]),), run.info.levels, ((there.steps, ""),))
        for _ in range(steps):
            panels = (panel_of(episode.run),)
            views.append(View("Catch", game="catch", panels=panels, chart=chart))
            episode.run.playhead.move(1)
    write_gif(DOCS / "learning.gif", views, 20, SIZE)


def views() -> None:
    episode = Replayed.once(opening.open_run(Source("catch")), milestone=3, seed=0, greedy=False)
    flowing = []
    for frame in range(60):
        view = episode.view("credit", 15 + frame // 2)
        flowing.append(replace(view, figure=replace(view.figure, clock=frame / 10)))
    write_gif(DOCS / "credit.gif", flowing, 10, SIZE)


def games() -> None:
    episodes = {name: Replayed.once(opening.open_run(Source(name)), -1, 0, False) for name in GAMES}
    pictures = [
        composed(scene(name, each.reading.episode.picture(40)), 240)
        for name, each in episodes.items()
    ]
    Image.fromarray(np.hstack(pictures)).save(DOCS / "games.png")


def main() -> None:
    learning()
    views()
    games()
    with tempfile.TemporaryDirectory() as home:
        os.environ["PGARCADE_HOME"] = home
        asyncio.run(inspector()).save(DOCS / "inspector.png")


if __name__ == "__main__":
    main()
