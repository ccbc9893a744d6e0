"""pygame-ce, or an error that says how to get it back.

The packages pygame and pygame-ce share one folder, so installing or removing either breaks the
other, and pip does not notice.
"""

import os

from pgarcade.errors import RunError, mending_pygame

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

try:
    import pygame as pygame
    from pygame import IS_CE as IS_CE
except Exception as error:  # a mixture of the two can fail in any way
    raise RunError(
        f"pygame-ce is missing, or pygame was installed over it. {mending_pygame()}"
    ) from error
