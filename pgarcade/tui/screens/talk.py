"""The stage, with a director choosing what is on it."""

from collections.abc import Sequence

from pgarcade.modes.commands import Key, one
from pgarcade.talk.director import Director
from pgarcade.tui.screens.framed import Bound
from pgarcade.tui.screens.stage import Stage
from pgarcade.view.view import View

NEXT = Key(one("pagedown"), "next", "The scene's next action, or the next scene", Director.forward)
BACK = Key(one("pageup"), "", "Undo that click", Director.back)
FALL_BACK = Key(one("u"), "shipped", "Fall back to the shipped checkpoint", Director.fall_back)


class TalkStage(Stage):
    def __init__(self, director: Director) -> None:
        super().__init__(director.mode)
        self.director = director

    def own_keys(self) -> Sequence[Bound]:
        mine = [NEXT, BACK, *([FALL_BACK] if self.director.understudy else [])]
        return [*((key, self.director) for key in mine), *super().own_keys()]

    def advance(self, seconds: float) -> None:
        self.mode = self.director.mode
        self.director.tick()
        super().advance(seconds)

    def moment(self) -> View:
        return self.director.dress(super().moment())

    def go_back(self) -> None:
        self.step_back()  # some clickers send escape, which must not end a talk
