"""Finding runs: the shipped ones, named saves and autosaves."""

import contextlib
import re
import time
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from pgarcade import paths
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.job import Source
from pgarcade.data.settings.spec import RunSpec
from pgarcade.data.settings.tagged import texts_in
from pgarcade.envs.games import builtin
from pgarcade.errors import UsageError, unknown
from pgarcade.runs.store import checkpoint
from pgarcade.runs.store.checkpoint import SUFFIX
from pgarcade.runs.store.files import PARTIAL_SUFFIX
from pgarcade.user_code import asking_again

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


def open_run(source: Source, to_train: bool = False) -> Snapshot:
    """Read a run, and hold it to the rule that a file never chooses what code is run."""
    saved = checkpoint.read(locate(source.checkpoint))
    spec = saved.spec
    if not -len(saved.milestones) <= source.milestone < len(saved.milestones):
        raise UsageError(f"milestone must be from 0 to {len(saved.milestones) - 1}.")
    if source.env:
        if builtin(source.env) is not builtin(spec.env):
            raise UsageError(f"This run was trained on {spec.env!r}, not on {source.env!r}.")
        spec = replace(spec, env=source.env)
    elif names_code(spec):
        arguments = f", with the arguments {dict(spec.env_args)!r}" if spec.env_args else ""
        raise UsageError(
            f"This run's environment is {spec.env!r}{arguments}, and opening it imports code. "
            + asking_again("env", spec.env)
        )
    if spec.network and not source.network:
        made_by = f"This run's network is made by {spec.network!r}."
        raise UsageError(f"{made_by} {asking_again('network', spec.network)}")
    if source.network and not spec.network:
        raise UsageError("This run has pgarcade's own network. Leave out network.")
    spec = replace(spec, network=source.network or "", reward=source.reward or "")
    if source.env_args:
        if builtin(spec.env):
            raise UsageError(f"{spec.env} takes no arguments. Leave out env_args.")
        spec = replace(spec, env_args={**spec.env_args, **source.env_args})
    return replace(saved, spec=_with_advantage(spec, source.advantage, to_train))


def names_code(spec: RunSpec) -> bool:
    """A `module:name`, as the id or passed on through an argument, is an import."""
    passed_on = any(":" in text for text in texts_in(list(spec.env_args.values())))
    return passed_on or (":" in spec.env and not builtin(spec.env))


def _with_advantage(spec: RunSpec, repeated: str | None, to_train: bool) -> RunSpec:
    named = [spec.advantage, *(entry.get("advantage", "") for entry in spec.changes)]
    if to_train and any(named) and not repeated:
        name = next(filter(None, named))
        problem = f"This run's weights come from {name!r}, and training runs that code."
        raise UsageError(f"{problem} {asking_again('advantage', name)}")
    allowed = repeated or ""
    changes = [c | {"advantage": allowed} if c.get("advantage") else c for c in spec.changes]
    return replace(spec, advantage=spec.advantage and allowed, changes=tuple(changes))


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
