"""Finding runs: the shipped ones, named saves and autosaves."""

import contextlib
import re
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from pgarcade import paths
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import unknown
from pgarcade.runs.store.checkpoint import SUFFIX
from pgarcade.runs.store.files import PARTIAL_SUFFIX

AUTOSAVES_KEPT = 20
# Only files that pgarcade named are pruned: not one that a person saved into the same folder.
_AUTOSAVE_NAME = re.compile(r".*-\d{8}-\d{6}-[0-9a-f]{6}\.safetensors")


@dataclass(frozen=True)
class Entry:
    path: Path
    shelf: str  # shipped, saved or autosaves


def shipped_names() -> list[str]:
    return sorted(path.stem for path in paths.SHIPPED.glob(f"*{SUFFIX}"))


def is_shipped(path: Path) -> bool:
    return path.resolve().parent == paths.SHIPPED.resolve()


def entries() -> list[Entry]:
    found = [Entry(paths.SHIPPED / f"{name}{SUFFIX}", "shipped") for name in shipped_names()]
    for shelf in ("saved", "autosaves"):
        found += [Entry(path, shelf) for path in _newest_first(paths.home() / shelf)]
    return found


def _newest_first(folder: Path) -> list[Path]:
    dated = []
    for path in folder.glob(f"*{SUFFIX}"):
        with contextlib.suppress(OSError):  # another app may be pruning
            dated.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(dated, reverse=True)]


def locate(name: str) -> Path:
    path = paths.typed(name)
    if name.lower() in shipped_names() and not path.is_file():
        return paths.SHIPPED / f"{name.lower()}{SUFFIX}"
    if not path.suffix and len(path.parts) <= 1 and not paths.is_file(path):
        raise unknown("checkpoint", name, shipped_names())
    return path


def new_path(shelf: str, spec: RunSpec, suffix: str = SUFFIX) -> Path:
    """A name that no other run, and no other app, will choose."""
    game = re.sub(r"[^A-Za-z0-9]+", "-", spec.env.rpartition(":")[2]).strip("-")[:40]
    return stamped(shelf, f"{game}-{spec.recipe}", suffix)


def stamped(shelf: str, name: str, suffix: str) -> Path:
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    return paths.home() / shelf / f"{name}-{stamp}{suffix}"


def prune_autosaves() -> None:
    folder = paths.home() / "autosaves"
    ours = [path for path in _newest_first(folder) if _AUTOSAVE_NAME.fullmatch(path.name)]
    with contextlib.suppress(OSError):
        partial = folder.glob(f".*{PARTIAL_SUFFIX}")
        left_by_a_kill = [path for path in partial if time.time() - path.stat().st_mtime > 3600]
        for path in [*ours[AUTOSAVES_KEPT:], *left_by_a_kill]:
            path.unlink(missing_ok=True)
