"""The stage in a talk, where a director says which mode is on."""

from typing import ClassVar, Literal

from textual.binding import BindingType

from pgarcade.app.talk.director import Director
from pgarcade.app.tui.commands import bind
from pgarcade.app.tui.screens.stage import Stage
from pgarcade.render.view import View


class TalkStage(Stage, inherit_bindings=False):
    # The clicker's keys come first, so that they win over the inspector's.
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("next", "pagedown", "direct('forward')", "The next click", label="next"),
        bind("previous", "pageup", "direct('back')", "Undo that click"),
        bind("restage", "ctrl+r", "restage", "Start this click again, live"),
        bind("fall-back", "u", "fall_back", "Show the shipped checkpoint", label="shipped"),
        *Stage.BINDINGS,
    ]

    def __init__(self, director: Director) -> None:
        super().__init__(director.mode)
        self.director = director

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "fall_back":
            return self.director.understudy is not None
        if action == "train_on":
            return False
        return super().check_action(action, parameters)

    def action_direct(self, direction: Literal["forward", "back"]) -> None:
        with self.reporting():
            if direction == "forward":
                self.director.forward()
            else:
                self.director.back()
        self.redraw()

    def action_restage(self) -> None:
        with self.reporting():
            self.director.restage()
        self.redraw()

    def action_fall_back(self) -> None:
        with self.reporting():
            self.director.fall_back()
        self.redraw()

    def action_back(self) -> None:
        self.mode.back()  # some clickers send escape, which must not end a talk
        self.redraw()

    def advance(self, seconds: float) -> None:
        self.mode = self.director.mode
        self.director.tick()
        super().advance(seconds)

    def moment(self) -> View:
        return self.director.dress(super().moment())
