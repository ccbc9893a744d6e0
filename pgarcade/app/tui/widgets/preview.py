"""A game played badly and then well, and what there is to know about it."""

import itertools
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from textual.app import ComposeResult
from textual.content import Content

from pgarcade import paths
from pgarcade.app.modes.train import STORY_SECONDS
from pgarcade.app.tui.draw import picture
from pgarcade.app.tui.draw.lines import TextLine, beside, centred, middled, span, wrapped
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.games import Game
from pgarcade.envs.probe import Probed
from pgarcade.inspector.answers import answers_around
from pgarcade.inspector.panel import art_of
from pgarcade.render.palette import Palette
from pgarcade.render.view import Panel, View
from pgarcade.text import count, duration, score

FRAMES_PER_SECOND = 12
PREVIEWS = paths.ASSETS / "previews.json"  # scripts/record_previews.py writes it
Film = Iterator[tuple[np.ndarray, float | None]]  # each picture, and the score so far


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
        recorded = json.loads(PREVIEWS.read_text(encoding="utf-8")).get(game.info.name, {})
        films = {name: replayed(game, **each) for name, each in recorded.items()}
        self._show(game.info, films, f"It learns in about {STORY_SECONDS} seconds.")

    def show_probed(self, probed: Probed) -> None:
        info, steps = probed.info, probed.info.typical_steps
        needs = "It needs about" if info.measured else "It may need many times"
        wait = duration(steps / probed.steps_per_second)
        cost = f"{needs} {count(steps)} steps: {wait} or more here."
        film = itertools.cycle((each, None) for each in probed.frames)
        self._show(info, {"played at random": film}, cost)

    def show_answers(self, run: Snapshot) -> None:
        panels = [
            Panel(name, "", None, answers=answers_around(run.answers(milestone)[0]))
            for name, milestone in (("untrained", 0), ("trained", -1))
        ]
        self.show_words(run.info.title, "")
        self.draw("moving", partial(_one_above_another, panels))
        words = f"{run.info.description} The first use downloads the model: about 270 MB."
        self.draw("about", lambda w, _, c: centred(wrapped(words, w, c.text), w))

    def show_words(self, title: str, text: str) -> None:
        self._films, self.border_title = {}, Content(title)
        self.draw("moving", lambda w, h, c: middled(wrapped(text, min(w, 60), c.text), w, h))
        self.draw("about", lambda *_: [])

    def _show(self, info: EnvInfo, films: dict[str, Film], cost: str) -> None:
        self._films, self._art, self.border_title = films, art_of(info), Content(info.title)
        sees = f"It sees {info.sees}. Its actions: {', '.join(info.actions[:8])}."
        words = f"{info.description or sees} {cost}"
        self._next_frame()
        self.draw("about", lambda w, _, c: centred(wrapped(words, w, c.text), w))


def _side_by_side(
    frames: dict[str, Any], art: str, width: int, height: int, colours: Palette
) -> list[TextLine]:
    each, blocks = width // len(frames), []
    for name, (frame, total) in frames.items():
        scored = "" if total is None else f"   score {score(round(total, 1)):<4}"
        heading = centred([[span(name, colours.text, bold=True), span(scored)]], each)
        blocks.append(heading + centred(picture.game(frame, art, each - 2, height - 1), each))
    return middled(beside(blocks, each), 0, height)


def _one_above_another(
    panels: list[Panel], width: int, height: int, colours: Palette
) -> list[TextLine]:
    blocks = (picture.games(View(panels=(p,)), width, height // 2 - 1, colours) for p in panels)
    return [line for block in blocks for line in (*block, [])]


def replayed(kind: type[Game], seed: int, actions: list[Any]) -> Film:
    """The shipped run's own moves, over and over. So the first screen needs no torch."""
    game = kind(1)
    while True:
        yield game.reset(seed)[0], (total := 0.0)
        for action in actions[:-1]:
            step = game.step(np.array([action]))
            yield step.observations[0], (total := total + float(step.rewards[0]))
