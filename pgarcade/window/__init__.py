"""The pygame window. Its painter also draws the frames of exported video."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
