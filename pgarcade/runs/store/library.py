"""Finding and deleting runs: the shipped ones, named saves and autosaves."""

import contextlib
import re
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from pgarcade import paths
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import RunError, UsageError, unknown
from pgarcade.runs.store.checkpoint import SUFFIX

MAX_GAME_LETTERS = 40  # in a file's name


@dataclass(frozen=True)
class Entry:
    path: Path
    shelf: str  # shipped, saved or autosaves
    size: int  # in bytes
    modified: float  # as time.time() gives it


def shipped_names() -> list[str]:
    return sorted(path.stem for path in paths.SHIPPED.glob(f"*{SUFFIX}"))


def is_shipped(path: Path) -> bool:
    return path.resolve().parent == paths.SHIPPED.resolve()


def entries() -> list[Entry]:
    """The shipped runs by name, and then each of the person's shelves from its newest run."""
    found = sorted(_on_shelf("shipped", paths.SHIPPED), key=lambda entry: entry.path.stem)
    for shelf in ("saved", "autosaves"):
        runs = _on_shelf(shelf, paths.home() / shelf)
        found += sorted(runs, key=lambda entry: (entry.modified, entry.path.name), reverse=True)
    return found


def _on_shelf(shelf: str, folder: Path) -> list[Entry]:
    found = []
    for path in folder.glob(f"*{SUFFIX}"):
        with contextlib.suppress(OSError):  # it may have just been deleted
            status = path.stat()
            found.append(Entry(path, shelf, size=status.st_size, modified=status.st_mtime))
    return found


def check_deletable(path: Path) -> None:
    if is_shipped(path):
        raise UsageError("This run comes with pgarcade, so it cannot be deleted.")


def delete(path: Path) -> None:
    """Only ever because a person asked."""
    check_deletable(path)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(f"Could not delete {path}: {error.strerror}.") from error


def locate(name: str) -> Path:
    """The file that a person means by a path, or by the name of a shipped run."""
    path = paths.typed(name)
    if name.lower() in shipped_names() and not path.is_file():
        return paths.SHIPPED / f"{name.lower()}{SUFFIX}"
    is_bare_word = not path.suffix and len(path.parts) <= 1
    if is_bare_word and not paths.is_file(path):
        raise unknown("checkpoint", name, shipped_names())
    return path


def new_path(shelf: str, spec: RunSpec, suffix: str = SUFFIX) -> Path:
    """A name that no other run, and no other app, will choose."""
    _, _, env_id = spec.env.rpartition(":")
    hyphenated = re.sub(r"[^A-Za-z0-9]+", "-", env_id).strip("-")
    game = hyphenated[:MAX_GAME_LETTERS]
    return stamped(shelf, f"{game}-{spec.recipe}", suffix)


def stamped(shelf: str, name: str, suffix: str) -> Path:
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    return paths.home() / shelf / f"{name}-{stamp}{suffix}"
