"""What the mouse's presses and drags mean on a page. Places are in the page's units."""

from pgarcade.data.messages import StepChosen
from pgarcade.data.targets import BoardCell, Pointed, Target
from pgarcade.render.page import Page, Point
from pgarcade.render.shapes import Box

TIMELINE_MARGIN = 8  # a click this near to a timeline counts as on it


class Pointer:
    """Each method gives the message for the app, if there is any."""

    def __init__(self) -> None:
        self._held: Target | None = None  # what was pressed, or the last cell that a drag entered
        self._timeline: tuple[Box, range] | None = None

    def press(self, page: Page, at: Point, is_secondary: bool) -> Pointed | StepChosen | None:
        if self._held or self._timeline:  # by the other button
            return None
        target = target_at(page, at)
        if is_secondary and not isinstance(target, BoardCell):
            return None
        if target:
            self._held = target
            return Pointed("press", target, is_secondary)
        for box, steps in page.timelines:
            if box.inset(-TIMELINE_MARGIN).holds(*at):
                self._timeline = (box, steps)
        return self.move(page, at)

    def move(self, page: Page, at: Point) -> Pointed | StepChosen | None:
        """A drag that began on a timeline stays with it, wherever the pointer strays."""
        if self._timeline:
            box, steps = self._timeline
            x, _ = at
            index = int((x - box.x) / box.width * len(steps))
            return StepChosen(steps[min(max(index, 0), len(steps) - 1)])
        if not isinstance(self._held, BoardCell):
            return None
        target = target_at(page, at)
        if not isinstance(target, BoardCell) or target == self._held:
            return None
        self._held = target
        return Pointed("move", target)

    def release(self, page: Page, at: Point) -> Pointed | None:
        self._timeline = None
        if not self._held:
            return None
        self._held = None
        return Pointed("release", target_at(page, at))


def target_at(page: Page, at: Point) -> Target | None:
    for box, target in reversed(page.targets):
        if box.holds(*at):
            return target
    return None
