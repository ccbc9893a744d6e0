"""The errors that a user can expect. Each message names the cause and the remedy."""

import difflib
import sys
from collections.abc import Iterable

INTERRUPTED = 130  # the exit status after Ctrl-C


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
    by_lower = {each.lower(): each for each in known}
    typed = str(name)[:200]
    nearest = difflib.get_close_matches(typed.lower(), by_lower, n=1, cutoff=0.6)
    hint = f" Did you mean {by_lower[nearest[0]]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(by_lower.values())}." if 0 < len(by_lower) <= 12 else ""
    return UsageError(f"Unknown {kind} {typed!r}.{hint}{choices}")


def missing_extra(what: str, extra: str) -> UsageError:
    return UsageError(
        f"{what} needs the extra '{extra}'. In pgarcade's folder, run: "
        f'python run.py --extra {extra} (or with pip: pip install ".[{extra}]")'
    )


def pip(arguments: str) -> str:
    """The command for this very Python, whose environment the person may never have activated."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip {arguments}"


def mending_pygame() -> str:
    return f"Run: {pip('uninstall -y pygame pygame-ce')}, then: {pip('install pygame-ce')}"
