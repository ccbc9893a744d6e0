"""A game playing at random, and what there is to know about it."""

import itertools
from collections.abc import Iterator

import numpy as np
from textual.app import ComposeResult

from pgarcade.app.modes.train import STORY_SECONDS
from pgarcade.app.tui.draw.lines import TextLine, centred, wrapped
from pgarcade.app.tui.draw.picture import picture
from pgarcade.app.tui.widgets.canvas import Canvas, Panes
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.envs.games import Game
from pgarcade.envs.probe import Probed
from pgarcade.render.palette import Palette
from pgarcade.text import count, duration, score

FRAMES_PER_SECOND = 10


class Preview(Panes):
    _frames: Iterator[np.ndarray] = iter(())

    def compose(self) -> ComposeResult:
        yield Canvas("moving")
        yield Canvas("about")

    def on_mount(self) -> None:
        self.set_interval(1 / FRAMES_PER_SECOND, self._next_frame)

    def _next_frame(self) -> None:
        if self.screen.is_current and (frame := next(self._frames, None)) is not None:
            self.draw("moving", lambda w, h, _: centred(picture(frame, w, h), w))

    def show_game(self, game: type[Game]) -> None:
        steps = count(game.info.typical_steps)
        cost = f"Learns in about {steps} steps, paced over {STORY_SECONDS} s."
        self._show(game.info, _random_play(game), cost)

    def show_probed(self, probed: Probed) -> None:
        info, rate = probed.info, probed.steps_per_second
        steps = info.typical_steps
        needs = (
            f"Needs about {count(steps)} steps:" if info.measured else f"Each {count(steps)} steps:"
        )
        unknown = "" if info.measured else " It may need many more."
        cost = f"{needs} {duration(steps / rate)} or more here.{unknown}"
        self._show(info, itertools.cycle(probed.frames), cost)

    def show_words(self, title: str, text: str) -> None:
        self._frames = iter(())
        self.draw(
            "moving",
            lambda w, _, c: [*wrapped(title, w, c.accent, True), [], *wrapped(text, w, c.muted)],
        )
        self.draw("about", lambda *_: [])

    def _show(self, info: EnvInfo, frames: Iterator[np.ndarray], cost: str) -> None:
        scores = {"random": info.random_return, "goal": info.goal}
        known = " · ".join(f"{name} {score(x)}" for name, x in scores.items() if x is not None)

        def about(width: int, height: int, colours: Palette) -> list[TextLine]:
            blocks = [
                wrapped(info.title, width, colours.accent, bold=True),
                wrapped(info.description or f"Sees {info.sees}.", width, colours.text),
                wrapped(f"Actions: {', '.join(info.actions[:8])}", width, colours.up),
                [*wrapped(known, width, colours.text), *wrapped(cost, width, colours.muted)],
            ]
            gap: list[TextLine] = [[]] * (sum(map(len, blocks)) + 3 <= height)
            return [line for block in blocks for line in (*block, *gap)]

        self._frames = frames
        self._next_frame()
        self.draw("about", about)


def _random_play(kind: type[Game]) -> Iterator[np.ndarray]:
    game, rng = kind(1), np.random.default_rng(0)
    yield game.reset(0)[0]
    while True:
        yield game.step(game.info.distribution.at_random(rng, 1)).observations[0]
