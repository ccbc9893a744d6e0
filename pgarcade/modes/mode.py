"""Whatever can be on stage. It knows nothing of Textual or pygame."""

from abc import ABC, abstractmethod

from pgarcade.ipc import messages as m
from pgarcade.view.view import View


class Mode(ABC):
    def __init__(self) -> None:
        self.notices: list[m.Notice] = []  # whoever shows them empties the list

    @abstractmethod
    def tick(self, seconds: float) -> None: ...

    @abstractmethod
    def view(self) -> View: ...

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

    def close(self) -> None:  # noqa: B027 - not all have anything to release
        pass
