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
from pgarcade.data.records.curves import Curves
from pgarcade.data.records.policy_map import PolicyMap
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.targets import BoardCell
from pgarcade.envs.games import GAMES
from pgarcade.envs.games.level import MOVES, WALL, Cell, Level
from pgarcade.envs.games.maze import Maze, MazeRules
from pgarcade.envs.live_rules import rules_of
from pgarcade.export.video import write_gif
from pgarcade.export.views import Replayed
from pgarcade.inspector.panel import panel_of
from pgarcade.inspector.watched_episode import WatchedEpisode
from pgarcade.lab.truth.maze import policy_map
from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer
from pgarcade.render.art.scenes import maze_cells, scene
from pgarcade.render.art.sprites import composed
from pgarcade.render.chart import Chart, returns_of
from pgarcade.render.figures import MazeMapFigure
from pgarcade.render.painters.raster import render_all
from pgarcade.render.view import Motion, Panel, View
from pgarcade.render.world import WorldControls
from pgarcade.runs.store import opening
from pgarcade.text import count

DOCS = Path(__file__).parent.parent / "docs"
CELL, SIZE = (9, 18), (880, 495)
HALF_TRAINED = 50_000  # steps
MAZE_SEED = 1
MAZE_STEPS = 150_000  # the width of the maze's curve
MAZE_HOLD = 12  # frames
COMMON_COLOURS = 96
GAME_STEP = 40  # at which each game is pictured, if its episode lasts that long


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


class MazeFilm:
    """A real run of the maze, with a frame of its map for each thing that happens."""

    def __init__(self) -> None:
        self.views: list[View] = []
        self._trainer = Trainer(*plan({"env": "maze", "seed": MAZE_SEED}))
        self._curves = Curves()
        self._rng = np.random.default_rng(0)
        self._title = ""
        self._new_wall: BoardCell | None = None

    @property
    def _rules(self) -> MazeRules:
        spec = self._trainer.spec
        return rules_of(spec.at(self._trainer.progress.updates))

    def _solved(self, rules: MazeRules | None = None) -> PolicyMap:
        gamma = self._trainer.settings.gamma
        return policy_map(self._trainer.policy, rules or self._rules, gamma=gamma, has_critic=True)

    def _new_game(self) -> tuple[Maze, np.ndarray]:
        game = Maze(1, self._rules.for_scoring())
        return game, game.reset(0)[0].copy()

    def _shoot(self, picture: np.ndarray, motion: Motion, frames: int = 1) -> None:
        chart = Chart(
            series=(returns_of([self._curves]),),
            marks=tuple((steps, "a wall") for steps, _ in self._trainer.spec.change_marks()),
            least_width=MAZE_STEPS,
        )
        view = View(
            title=self._title,
            game="maze",
            panels=(Panel(label="", note="", picture=picture, seen=picture, motion=motion),),
            chart=chart,
            figure=MazeMapFigure(self._rules, self._solved()),
            world=WorldControls(is_open=False, cursor=self._new_wall),
        )
        self.views += [view] * frames

    def learn(self, title: str) -> None:
        """Until the curve reaches the goal."""
        self._title = title
        _, picture = self._new_game()
        self._shoot(picture, Motion(), frames=MAZE_HOLD)
        has_learned = False
        while not has_learned:
            stats = self._trainer.update().stats
            self._curves.add(stats)
            self._shoot(picture, Motion(), frames=3)
            has_learned = stats.steps_to_goal is not None

    def walk(self) -> list[Cell]:
        """One episode from the start, with actions drawn from π. Returns its cells."""
        probs = self._solved().probs
        game, picture = self._new_game()
        route = []
        while True:
            route += maze_cells(picture, "walker")
            action = self._rng.choice(len(MOVES), p=probs[route[-1]] / probs[route[-1]].sum())
            step = game.step(np.array([action]))
            if step.terminated[0] or step.truncated[0]:
                move = list(MOVES.values())[action]
                arrival = Motion(reward=float(step.rewards[0]), rewarded=picture, age=0.3)
                arrival = replace(arrival, last_move=(move.column, move.row))
                self._shoot(picture, arrival, frames=MAZE_HOLD)
                return route
            picture = step.observations[0].copy()
            self._shoot(picture, Motion())

    def cut(self, route: list[Cell]) -> None:
        """Build the wall that most upsets the policy, of those that leave another way round."""
        level = Level.parse(self._rules.level)
        walled = {cell: level.painted([cell], WALL) for cell in route[1:]}
        chances = {
            cell: self._solved(replace(self._rules, level=each.text)).reaches_treasure
            for cell, each in walled.items()
            if each.route()
        }
        worst = min(chances, key=chances.get)
        self._new_wall = BoardCell(*worst)
        self._trainer.change({"env_args": {"level": walled[worst].text}})


def maze() -> None:
    film = MazeFilm()
    film.learn("It learns the maze from pixels")
    film.cut(film.walk())
    film.learn("Build a wall, and the arrows turn")
    film.walk()
    write_shaded_gif(DOCS / "maze.gif", film.views)


def write_shaded_gif(path: Path, views: list[View]) -> None:
    """The map's many shades would crowd the background's out of an exported GIF's palette."""
    frames = list(render_all(views, SIZE))
    sample = Image.fromarray(np.vstack(frames[::6]))
    commonest = sorted(sample.getcolors(2**24), reverse=True)[:COMMON_COLOURS]
    spread = sample.quantize(255 - COMMON_COLOURS, Image.Quantize.MAXCOVERAGE)
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for _, colour in commonest for part in colour] + spread.getpalette())
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    first.save(path, save_all=True, append_images=rest, duration=100, loop=0, optimize=True)


def picture_of(episode: WatchedEpisode) -> np.ndarray:
    return episode.picture(GAME_STEP if episode.last >= GAME_STEP else episode.last // 2)


def games() -> None:
    episodes = {name: Replayed.once(opening.open_run(Source(name)), -1, 0, False) for name in GAMES}
    pictures = [
        composed(scene(name, picture_of(each.reading.episode)), 240)
        for name, each in episodes.items()
    ]
    Image.fromarray(np.hstack(pictures)).save(DOCS / "games.png")


def main() -> None:
    maze()
    learning()
    views()
    games()
    with tempfile.TemporaryDirectory() as home:
        os.environ["PGARCADE_HOME"] = home
        asyncio.run(inspector()).save(DOCS / "inspector.png")


if __name__ == "__main__":
    main()
