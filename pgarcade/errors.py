"""The errors that a user can expect. Each message names the cause and the remedy."""

import difflib
import sys
from collections.abc import Iterable

INTERRUPTED = 130  # the exit status after Ctrl-C
MAX_LISTED = 12  # an error lists the known names only if there are this few
MAX_QUOTED = 200  # characters of a mistyped name


class PgarcadeError(Exception):
    """Shown as a short message, with no traceback."""

    exit_status = 1


class UsageError(PgarcadeError):
    """A bad setting, name or file."""

    exit_status = 2


class RunError(PgarcadeError):
    """A run that had started could not go on."""


class DivergedError(RunError):
    """An update left the network's numbers infinite or NaN."""


def unknown(kind: str, name: object, known: Iterable[str]) -> UsageError:
    """An error for a mistyped name, which suggests the nearest known one."""
    by_lower_case = {each.lower(): each for each in known}
    typed = str(name)[:MAX_QUOTED]
    message = f"Unknown {kind} {typed!r}."
    nearest = difflib.get_close_matches(typed.lower(), by_lower_case, n=1, cutoff=0.6)
    if nearest:
        message += f" Did you mean {by_lower_case[nearest[0]]!r}?"
    if 0 < len(by_lower_case) <= MAX_LISTED:
        message += f" Choose from: {', '.join(by_lower_case.values())}."
    return UsageError(message)


def missing_extra(what: str, extra: str) -> UsageError:
    return UsageError(
        f"{what} needs the extra '{extra}'. In pgarcade's folder, run: "
        f'python run.py --extra {extra} (or with pip: pip install ".[{extra}]")'
    )


def pip(arguments: str) -> str:
    """The command for this very Python, whose environment the person may never have activated."""
    python = sys.executable
    if " " in python:
        python = f'"{python}"'
    return f"{python} -m pip {arguments}"


def mending_pygame() -> str:
    return f"Run: {pip('uninstall -y pygame pygame-ce')}, then: {pip('install pygame-ce')}"
