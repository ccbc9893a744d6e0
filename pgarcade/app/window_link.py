"""The app's end of the window."""

from collections.abc import Callable
from pathlib import Path

from pgarcade.data import messages as m
from pgarcade.processes import Child, Exited
from pgarcade.render.view import View
from pgarcade.runs.hub import Hub

NO_DISPLAY = "There is no display, so the game is drawn here."


class WindowLink:
    def __init__(
        self, hub: Hub, wanted: bool, on_key: Callable[[str], None], tell: Callable[[str], None]
    ) -> None:
        self._hub, self._on_key, self._tell = hub, on_key, tell
        self.wanted = wanted  # whether it opens with the next show
        self.visible = False
        self._asked_for = False
        self._child: Child | None = None
        self._view = View()

    def show(self, view: View) -> None:
        self._view = view
        if self._child and self.visible:
            self._child.outbox.send(view, droppable=True)

    def photograph(self, view: View, stem: Path) -> None:
        """Another process draws it, so that it needs no window and holds up no key."""

        def hear(said: object) -> None:
            if isinstance(said, m.Notice):
                self._tell(said.text)

        child = self._hub.spawn("pgarcade.export.photograph", hear)
        child.outbox.send((view, stem))

    def open(self) -> None:
        if self.wanted and not self._child:
            self._child = self._hub.spawn("pgarcade.app.window", self._hear)

    def close(self) -> None:
        if self._child:
            self._hub.dismiss(self._child)
        self._child, self.visible = None, False

    def toggle(self) -> None:
        self.wanted = self._asked_for = not self._child
        self.open() if self.wanted else self.close()

    def _hear(self, message: object) -> None:
        if isinstance(message, m.Pressed):
            self._on_key(message.key)
        elif isinstance(message, m.WindowOpened):
            self.visible = message.visible
            self.show(self._view)
            if not message.visible and self._asked_for:
                self._tell(NO_DISPLAY)
        elif isinstance(message, m.Failed):
            self._tell(f"There is no window: {message.text}")
        elif isinstance(message, Exited):
            if self._child and self._child.process.returncode:
                self._tell(f"The window {message.text}. Press w to open it again.")
            self._child, self.visible, self.wanted = None, False, False
