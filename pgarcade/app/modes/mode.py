"""Whatever can be on stage. It knows nothing of Textual or pygame."""

from abc import ABC, abstractmethod

from pgarcade.data import messages as m
from pgarcade.render.view import View


class Mode(ABC):
    def __init__(self) -> None:
        self.notices: list[m.Notice] = []  # whoever shows them empties the list
        self.cover: Mode | None = None  # opened from this one, and shown until it is left

    @property
    def front(self) -> "Mode":
        return self.cover.front if self.cover else self

    def tick(self, seconds: float) -> None:  # noqa: B027 - some stand still
        """So much time has passed."""

    @abstractmethod
    def view(self) -> View: ...

    def portrait(self) -> View:
        """The View for a printed page, where nothing is left to move."""
        return self.view()

    def rewind(self) -> None:  # noqa: B027 - most have nothing to wind
        """Show what moves again, slowly, for a film."""

    @property
    def failure(self) -> m.Failed | None:
        return None

    @property
    def moving(self) -> bool:
        """Its view changes with time alone, not only after a key or a message."""
        return False

    @property
    def settled(self) -> bool:
        """There is something on screen, and no request is outstanding."""
        return True

    @property
    def complete(self) -> bool:
        """It has shown what it is there to show."""
        return self.settled

    def back(self) -> bool:
        """Leave the innermost thing that is open. Returns whether there was any."""
        if not self.cover:
            return False
        if not self.cover.back():
            self.cover.close()
            self.cover = None
        return True

    def close(self) -> None:
        if self.cover:
            self.cover.close()


class StillMode(Mode):
    """A slide, or an earlier moment of a talk."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view

    def view(self) -> View:
        return self._view
