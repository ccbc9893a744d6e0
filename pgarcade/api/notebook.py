"""What is different in a notebook: progress is shown, and an interrupt keeps what was done."""

import html
import sys
import time
from typing import Any, Self

from pgarcade.text import label

REDRAW_SECONDS = 0.25
FRAME_HEIGHT = 1000


def is_running() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def framed(page: str, title: str) -> str:
    """A page of its own, whose script and style cannot reach the notebook's."""
    return (
        f'<iframe sandbox="allow-scripts" title="{html.escape(title)}" '
        f'srcdoc="{html.escape(page)}" '
        f'style="width: 100%; height: {FRAME_HEIGHT}px; border: 0"></iframe>'
    )


class ProgressLine:
    """One line that redraws itself. Outside a notebook it does nothing."""

    def __init__(self) -> None:
        self._line: Any = None  # IPython's DisplayHandle
        self._share = 0.0
        self._words = "starting"
        self._drawn_at = 0.0

    def __enter__(self) -> Self:
        if is_running():
            display = sys.modules["IPython"].display.display
            self._line = display(self._contents(), raw=True, display_id=True)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        """In a notebook, swallow Ctrl-C, so that the cell still gives its result."""
        if not self._line:
            return False
        if kind is KeyboardInterrupt:
            self._words = f"Interrupted, and kept: {self._words}"
        self._line.update(self._contents(), raw=True)
        return kind is KeyboardInterrupt

    def show(self, share: float, words: str) -> None:
        self._share = share
        self._words = words
        if self._line and time.monotonic() > self._drawn_at + REDRAW_SECONDS:
            self._line.update(self._contents(), raw=True)
            self._drawn_at = time.monotonic()

    def _contents(self) -> dict[str, str]:
        words = label(self._words, 300)
        bar = f'<progress value="{self._share:.3f}"></progress> {html.escape(words)}'
        return {"text/plain": words, "text/html": bar}
