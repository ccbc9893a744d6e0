"""The stage, with a director choosing what is on it."""

from typing import ClassVar

from textual.binding import BindingType

from pgarcade.app.talk.director import Director
from pgarcade.app.tui.commands import bind
from pgarcade.app.tui.screens.stage import Stage
from pgarcade.render.view import View


class TalkStage(Stage, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("next", "pagedown", "direct('forward')", "The next click", "next"),
        bind("previous", "pageup", "direct('back')", "Undo that click"),
        bind("restage", "ctrl+r", "direct('restage')", "Start this click again, live"),
        bind("fall-back", "u", "direct('fall_back')", "Show the shipped checkpoint", "shipped"),
        *Stage.BINDINGS,
    ]

    def __init__(self, director: Director) -> None:
        super().__init__(director.mode)
        self.director = director

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if parameters == ("fall_back",):
            return bool(self.director.understudy)
        return action != "train_on" and super().check_action(action, parameters)

    def action_direct(self, move: str) -> None:
        with self.reporting():
            getattr(self.director, move)()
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
