"""A game played badly and then well, and what there is to know about it."""

import itertools
import json
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.content import Content

from pgarcade import paths
from pgarcade.app.durations import STORY_SECONDS
from pgarcade.app.tui.draw import picture
from pgarcade.app.tui.draw.lines import beside, centred, middled
from pgarcade.app.tui.widgets.canvas import Canvas, Panes, nothing
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.games import Game
from pgarcade.envs.probe import Probed
from pgarcade.inspector.answers import answers_around
from pgarcade.render.art.scenes import art_of
from pgarcade.render.lines import TextLine, span, wrapped
from pgarcade.render.palette import Palette
from pgarcade.render.view import Panel, View
from pgarcade.text import count, duration, score

FRAMES_PER_SECOND = 12
PREVIEWS = paths.ASSETS / "previews.json"  # scripts/record_previews.py writes it
MOST_ACTIONS_NAMED = 8
WIDEST_WORDS = 60


class PreviewFrame(NamedTuple):
    pixels: np.ndarray
    score: float | None = None  # so far, if it is known


Film = Iterator[PreviewFrame]


class Preview(Panes):
    _films: dict[str, Film]
    _art = ""

    def compose(self) -> ComposeResult:
        self._films = {}
        yield Canvas("moving")
        yield Canvas("about", "snug")

    def on_mount(self) -> None:
        self.set_interval(1 / FRAMES_PER_SECOND, self._next_frame)

    def _next_frame(self) -> None:
        if self.screen.is_current and self._films:
            frames = {name: next(film) for name, film in self._films.items()}
            self.draw("moving", partial(_side_by_side, frames, self._art))

    def show_game(self, game: type[Game]) -> None:
        recordings = json.loads(PREVIEWS.read_text(encoding="utf-8")).get(game.info.name, {})
        films = {
            name: replayed(game, recording["seed"], recording["actions"])
            for name, recording in recordings.items()
        }
        cost = f"It learns in about {STORY_SECONDS} seconds."
        if game.info.paintable:  # it has a pace of its own, and the time depends on the level
            cost = ""
        self._show(game.info, films, cost)

    def show_probed(self, probed: Probed) -> None:
        info = probed.info
        needs = "It needs about" if info.measured else "It may need many times"
        wait = duration(info.typical_steps / probed.most_steps_a_second)
        cost = f"{needs} {count(info.typical_steps)} steps: {wait} or more here."
        film = itertools.cycle(PreviewFrame(pixels) for pixels in probed.frames)
        self._show(info, {"played at random": film}, cost)

    def show_answers(self, run: Snapshot) -> None:
        panels = []
        for name, milestone in (("untrained", 0), ("trained", -1)):
            group = answers_around(run.answers(milestone)[0])
            panels.append(Panel(name, note="", picture=None, answers=group))
        self.show_words(run.info.title, "")
        self.draw("moving", partial(_one_above_another, panels))
        words = f"{run.info.description} The first use downloads the model: about 270 MB."
        self.draw("about", partial(_caption, words))

    def show_words(self, title: str, text: str) -> None:
        self._films = {}
        self.border_title = Content(title)
        self.draw("moving", partial(_words_alone, text))
        self.draw("about", nothing)

    def _show(self, info: EnvInfo, films: dict[str, Film], cost: str) -> None:
        self._films = films
        self._art = art_of(info)
        self.border_title = Content(info.title)
        self._next_frame()
        description = info.description
        if not description:
            actions = ", ".join(info.actions[:MOST_ACTIONS_NAMED])
            # The size of Atari's picture is settled only when a run starts, by its device.
            sees = "the console's screen, small and grey" if info.heavy else info.sees
            description = f"It sees {sees}. Its actions: {actions}."
        self.draw("about", partial(_caption, f"{description} {cost}"))


def _caption(text: str, width: int, height: int, colours: Palette) -> list[TextLine]:
    return centred(wrapped(text, width, colours.text), width)


def _words_alone(text: str, width: int, height: int, colours: Palette) -> list[TextLine]:
    return middled(wrapped(text, min(width, WIDEST_WORDS), colours.text), width, height)


def _side_by_side(
    frames: dict[str, PreviewFrame], art: str, width: int, height: int, colours: Palette
) -> list[TextLine]:
    column = width // len(frames)
    blocks = []
    for name, frame in frames.items():
        heading = [span(name, colours.text, bold=True)]
        if frame.score is not None:
            heading.append(span(f"   score {score(round(frame.score, 1)):<4}"))
        screen = picture.game(frame.pixels, art, column - 2, height - 1)
        blocks.append(centred([heading], column) + centred(screen, column))
    return middled(beside(blocks, column), 0, height)


def _one_above_another(
    panels: list[Panel], width: int, height: int, colours: Palette
) -> list[TextLine]:
    lines = []
    for panel in panels:
        lines += picture.games(View(panels=(panel,)), width, height // 2 - 1, colours)
        lines.append([])
    return lines


def replayed(kind: type[Game], seed: int, actions: list[int] | list[list[float]]) -> Film:
    """The shipped run's own moves, over and over. So the first screen needs no torch."""
    game = kind(1)
    while True:
        total = 0.0
        yield PreviewFrame(game.reset(seed)[0], total)
        for action in actions[:-1]:  # the last would show the start of another episode
            step = game.step(np.array([action]))
            total += float(step.rewards[0])
            yield PreviewFrame(step.observations[0], total)
