"""Whatever can be on stage. A mode knows nothing of Textual or pygame."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from pgarcade.data import messages
from pgarcade.data.targets import Pointed
from pgarcade.render.view import View

PageT = TypeVar("PageT", bound=str)


class Mode(ABC):
    def __init__(self) -> None:
        self.notices: list[messages.Notice] = []  # whoever shows them empties the list
        self.cover: Mode | None = None  # opened from this mode, and shown until it is left

    @property
    def front(self) -> "Mode":
        """The mode that is on screen: this one, or the one that covers it."""
        if self.cover:
            return self.cover.front
        return self

    def tell(self, text: str, warning: bool = False) -> None:
        self.notices.append(messages.Notice(text, warning=warning))

    def tick(self, seconds: float) -> None:  # noqa: B027 - some modes stand still
        """Move on by this much time."""

    def point(self, pointed: Pointed) -> None:  # noqa: B027 - some modes have nothing to press
        """A pointer has pressed, entered or let go of one of the View's targets."""

    @abstractmethod
    def view(self) -> View: ...

    def portrait(self) -> View:
        """The View for a printed page, with every animation at its end."""
        return self.view()

    def rewind(self) -> None:  # noqa: B027 - most modes have no animation
        """Start the animations again, slowly, so that they can be filmed."""

    @property
    def failure(self) -> messages.Failed | None:
        return None

    @property
    def moving(self) -> bool:
        """Whether the View changes as time passes, and not only after a key or a message."""
        return False

    @property
    def settled(self) -> bool:
        """Whether there is something on screen, and no request awaits its answer."""
        return True

    @property
    def complete(self) -> bool:
        """Whether the mode has shown all that it is there to show."""
        return self.settled

    def back(self) -> bool:
        """Leave the innermost thing that is open. Returns whether anything was open."""
        if not self.cover:
            return False
        went_back_inside = self.cover.back()
        if not went_back_inside:
            self.cover.close()
            self.cover = None
        return True

    def close(self) -> None:
        if self.cover:
            self.cover.close()


class PagedMode(Mode, Generic[PageT]):
    """It shows one of its pages at a time. After the last comes the first again."""

    def __init__(self, pages: Sequence[PageT]) -> None:
        super().__init__()
        self._pages = pages
        self.page = pages[0]

    def turn_page(self, by: int) -> None:
        self.open_page(self._pages.index(self.page) + by)

    def open_page(self, page: int) -> None:
        self.page = self._pages[page % len(self._pages)]


class StillMode(Mode):
    """A slide, or an earlier moment of a talk."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view

    def view(self) -> View:
        return self._view
