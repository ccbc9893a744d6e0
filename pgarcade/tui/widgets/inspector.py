"""A show that is paused: one episode, step by step."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from pgarcade.modes.game import GameMode
from pgarcade.playback import explain
from pgarcade.playback.reading import Reading
from pgarcade.settings.env_info import EnvInfo
from pgarcade.tui.draw import gauges, picture, steps
from pgarcade.tui.draw.lines import Line, centred, fit, span, spread, wrapped
from pgarcade.tui.widgets.canvas import Canvas, Panes
from pgarcade.view.palette import Palette
from pgarcade.view.view import View

LEAST_PICTURE_ROWS = 4
SHARE_WIDTH = 22  # what one reward takes in the list of a step's sources


class Inspector(Panes):
    def compose(self) -> ComposeResult:
        yield Canvas("place")
        with Horizontal():
            yield Canvas("table")
            yield Canvas("side")
        yield Canvas("timeline")
        yield Canvas("why")

    def on_mouse_scroll_down(self) -> None:
        self.screen.post_message(events.Key("down", None))

    def on_mouse_scroll_up(self) -> None:
        self.screen.post_message(events.Key("up", None))

    def show(self, mode: GameMode, view: View, reading: Reading, info: EnvInfo) -> None:
        row, step = mode.run.playhead.row, mode.run.playhead.step
        played, fresh = reading.episode.steps, mode.just_updated

        def side(width: int, height: int, colours: Palette) -> list[Line]:
            (panel,) = view.panels
            most = max(3, height - LEAST_PICTURE_ROWS)
            bars = gauges.bars(panel.choice, width, most, colours)
            return [
                *centred(picture.screen(panel, width, height - len(bars), colours), width),
                *bars,
            ]

        self.draw("place", lambda w, _, colours: [_place(mode, view, reading, w, colours)])
        self.draw("table", lambda w, h, c: steps.table(reading, info, row, fresh, (w, h), c))
        self.draw("side", side)
        self.draw(
            "timeline",
            lambda w, h, c: steps.timeline(played.reward, reading.steps.weight, row, (w, h), c),
        )
        self.draw("why", lambda w, h, c: _why(mode, reading, step, info, (w, h), c))


def _place(mode: GameMode, view: View, reading: Reading, width: int, colours: Palette) -> Line:
    episode, step = reading.episode, mode.run.playhead.step
    extent = f"{episode.last:,}" + ("" if episode.is_over else " so far")
    parts = [view.panels[0].label, f"episode {episode.number:,}", f"step {step:,} of {extent}"]
    where = span(" · ".join(filter(None, [*parts, view.panels[0].note])), colours.muted)
    if not (spec := reading.supposed):
        return [where]
    supposition = f" HYPOTHETICAL: {spec.recipe}, γ = {spec.gamma:g} "
    return spread([where], [span(supposition, colours.background, colours.accent, True)], width)


def _why(
    mode: GameMode,
    reading: Reading,
    step: int,
    info: EnvInfo,
    size: tuple[int, int],
    colours: Palette,
) -> list[Line]:
    width, height = size
    lines = [[span(fit(explain.formula(reading, step), width), colours.accent, bold=True)]]
    for most in range(width // SHARE_WIDTH + 1, 0, -1):
        if len(sources := explain.sources(reading, step, most)) <= width:
            break
    lines += [[span(fit(text, width))] for text in (sources, explain.effect(reading, step, info))]
    if obstacle := mode.inspection.obstacle:
        return [*lines[: height - 2], *wrapped(f"! {obstacle}", width, colours.down, bold=True)]
    remarks = explain.remarks(reading, step, info)
    while len(notes := wrapped(" ".join(remarks), width, colours.muted)) > height - len(lines):
        if len(remarks) <= 1:
            break
        remarks.pop()  # whole remarks or none, and the most pressing come first
    return [*lines, *notes]
