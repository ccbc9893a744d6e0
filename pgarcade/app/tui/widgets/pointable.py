"""A canvas that turns presses and drags into the same events as the window does."""

from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.message import Message

from pgarcade.app.tui.draw.drawing import TextDrawing
from pgarcade.app.tui.widgets.canvas import Canvas, Draw
from pgarcade.data.targets import BoardCell, Pointed, Target
from pgarcade.render.lines import TextLine
from pgarcade.render.palette import Palette

DrawTargets = Callable[[int, int, Palette], TextDrawing]  # from a width, a height and colours
NO_BUTTON = 0
LEFT_BUTTON = 1


class Pointable(Canvas):
    @dataclass
    class Used(Message):
        pointed: Pointed

    def __init__(self, id: str, classes: str = "", title: str = "") -> None:
        super().__init__(id, classes, title)
        self._drawing = TextDrawing()
        self._held: Target | None = None  # what was pressed, or the last cell that a drag entered

    def show(self, draw: Draw) -> None:
        """Lines alone, with nothing to press."""
        self._drawing = TextDrawing()
        super().show(draw)

    def present(self, draw: DrawTargets) -> None:
        def lines(width: int, height: int, colours: Palette) -> list[TextLine]:
            self._drawing = draw(width, height, colours)
            return self._drawing.lines

        self.show(lines)

    def _target_under(self, event: events.MouseEvent) -> Target | None:
        return self._drawing.target_at(event.screen_offset - self.content_region.offset)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._release(over=None)
        self._held = self._target_under(event)
        if self._held:
            self.capture_mouse()
            pointed = Pointed("press", self._held, is_secondary=event.button != LEFT_BUTTON)
            self.post_message(self.Used(pointed))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == NO_BUTTON:  # it may have been let go outside the terminal
            self._release(over=None)
        target = self._target_under(event)
        is_dragging = isinstance(self._held, BoardCell)
        if is_dragging and isinstance(target, BoardCell) and target != self._held:
            self._held = target
            self.post_message(self.Used(Pointed("move", target)))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self._release(over=self._target_under(event))

    def on_hide(self) -> None:
        self._release(over=None)

    def on_mouse_release(self) -> None:
        """Textual takes the pointer away when a dialog opens."""
        self._release(over=None)

    def _release(self, over: Target | None) -> None:
        if self._held:
            self._held = None
            self.release_mouse()
            self.post_message(self.Used(Pointed("release", over)))
