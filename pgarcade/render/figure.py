"""The base class of whatever can take the game's place in the window."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from pgarcade.render.lines import TextLine
    from pgarcade.render.page import Page
    from pgarcade.render.palette import Palette
    from pgarcade.render.shapes import Box
    from pgarcade.render.view import View


class Figure(ABC):
    """A picture that says one thing, with the data that it shows.

    A new figure is a frozen dataclass that subclasses this one, in any file. Nothing lists it:
    the layout and the terminal call these methods on whichever figure a View holds. The View is
    pickled on its way to the window, so the class belongs at the top level of a module that
    imports neither torch nor Textual.
    """

    @abstractmethod
    def lay_out(self, page: Page, view: View, box: Box) -> None:
        """Put its shapes on the page, inside the box."""

    def terminal_lines(self, width: int, height: int, colours: Palette) -> list[TextLine]:
        """What the terminal shows of it in a pause. With no lines, it shows the step's working."""
        return []

    def true_advantages(self) -> np.ndarray | None:
        """One for each step, if it knows them. The terminal's timeline gives them a row."""
        return None
