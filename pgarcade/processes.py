"""What every child process is started with."""

import os
import subprocess
import sys
from typing import Any

ENVIRONMENT = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",  # on Windows, a pipe would get the ANSI code page
}


def child_options(**variables: str) -> dict[str, Any]:
    """For Popen. Ctrl-C and a closed terminal reach only us, so the child has time to save."""
    options: dict[str, Any] = {"env": os.environ | ENVIRONMENT | variables}
    if sys.platform == "win32":  # a hidden console of its own: all that share one die with it
        return options | {"creationflags": subprocess.CREATE_NO_WINDOW}
    return options | {"start_new_session": True}
