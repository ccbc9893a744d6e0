"""The window: it draws the newest View, and passes every key to the app."""

import os
import threading
from typing import IO

from pgarcade.data.messages import Pressed, WindowOpened
from pgarcade.processes import Outbox, receive
from pgarcade.render.page import Page
from pgarcade.render.painters.import_pygame import pygame
from pgarcade.render.painters.raster import Painter
from pgarcade.render.palette import DARK
from pgarcade.render.shapes import Box
from pgarcade.render.view import View

SIZE, SMALLEST = (1280, 720), (320, 240)
NO_SCREEN = ("offscreen", "dummy")
NAMED_KEYS = {
    pygame.K_SPACE: "space", pygame.K_LEFT: "left", pygame.K_RIGHT: "right", pygame.K_UP: "up",
    pygame.K_DOWN: "down", pygame.K_HOME: "home", pygame.K_END: "end", pygame.K_PAGEUP: "pageup",
    pygame.K_PAGEDOWN: "pagedown", pygame.K_ESCAPE: "escape", pygame.K_RETURN: "enter",
    pygame.K_TAB: "tab", pygame.K_BACKSPACE: "backspace",
}  # fmt: skip
REPEATING = (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN)
POINTING = (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION)
REPAINTING = (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED, pygame.WINDOWRESTORED)


class Window:
    def __init__(self) -> None:
        self.view, self.page = View(), Page(SIZE, DARK)
        fitting = tuple(map(min, SIZE, pygame.display.get_desktop_sizes()[0]))
        self.window = pygame.Window("pgarcade", fitting, resizable=True)
        self.window.minimum_size = SMALLEST
        self.painter = Painter()
        self.full_screen = False
        self._dragging: tuple[Box, range] | None = None
        self.held: set[int] = set()
        pygame.key.set_repeat(140, 40)

    def paint(self) -> None:
        self.page = self.painter.paint(self.window.get_surface(), self.view)
        self.window.flip()

    def key_name(self, event: pygame.Event) -> str:
        """What a key means to the app. Only arrows repeat: a held space must not flicker."""
        repeated = event.key in self.held
        self.held.add(event.key)
        if repeated and event.key not in REPEATING:
            return ""
        if event.key == pygame.K_F11 or event.unicode == "F":
            self.full_screen = not self.full_screen
            self.window.set_fullscreen(True) if self.full_screen else self.window.set_windowed()
            return ""
        if event.mod & pygame.KMOD_CTRL:
            return f"ctrl+{pygame.key.name(event.key)}"
        if event.key == pygame.K_TAB and event.mod & pygame.KMOD_SHIFT:
            return "shift+tab"
        return NAMED_KEYS.get(event.key, event.unicode if event.unicode.isprintable() else "")

    def step_under(self, event: pygame.Event) -> int | None:
        """A drag that began on a timeline stays with it, wherever the pointer strays."""
        x, y = (each / self.page.scale for each in event.pos)
        if event.type == pygame.MOUSEBUTTONDOWN:
            under = (each for each in self.page.timelines if each[0].inset(-8).holds(x, y))
            self._dragging = next(under, None)
        elif not event.buttons[0]:
            self._dragging = None
        if not self._dragging:
            return None
        box, steps = self._dragging
        return steps[min(max(int((x - box.x) / box.width * len(steps)), 0), len(steps) - 1)]


def show(incoming: IO[bytes], outbox: Outbox) -> None:
    os.environ["SDL_VIDEO_X11_WMCLASS"] = "pgarcade"  # the name in a task bar
    pygame.display.init()
    if pygame.display.get_driver() in NO_SCREEN:
        outbox.send(WindowOpened(False))
        return
    window, new_view = Window(), pygame.event.custom_type()
    outbox.send(WindowOpened(True))

    def listen() -> None:
        for view in receive(incoming):
            window.view = view
            pygame.event.post(pygame.Event(new_view))
        os._exit(0)  # the app has gone, or has closed us

    threading.Thread(target=listen, daemon=True).start()
    while True:
        events = [pygame.event.wait(), *pygame.event.get()]
        chosen = [window.step_under(event) for event in events if event.type in POINTING]
        for step in [each for each in chosen if each is not None][-1:]:
            outbox.send(Pressed(f"go-to {step}"))
        for event in events:
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                return
            if event.type == pygame.KEYDOWN and (key := window.key_name(event)):
                outbox.send(Pressed(key))
            elif event.type == pygame.KEYUP:
                window.held.discard(event.key)
        if any(event.type in (new_view, *REPAINTING) for event in events):
            window.paint()
