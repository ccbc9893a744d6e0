"""Finished runs, kept so that an interrupted race goes on where it stopped.

A run is kept only if all of its code is known. A person's own may import or read anything.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import importlib.util
import json
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from pgarcade import paths
from pgarcade.data.messages import Finished
from pgarcade.data.records.curves import Curve, Curves
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.outside.registry import EXTRAS
from pgarcade.envs.text import TASKS
from pgarcade.errors import RunError
from pgarcade.runs.races.plan import Entrant
from pgarcade.runs.store.files import replacing

# The packages that register every Gymnasium id that names no module.
REGISTRARS = ("gymnasium", *(package for package, _ in EXTRAS.values()))
NAME_LENGTH = 32
CURVE_COLUMNS = 4


def _digest(about: object) -> str:
    text = json.dumps(about, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def _source_of(package: str) -> str:
    """The same hash on every system, whatever its order of names and git's line endings there."""
    digest = hashlib.sha256()
    for folder in _folders_of(package):
        files = [file for file in Path(folder).rglob("*.py") if file.is_file()]
        for file in sorted(files, key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _folders_of(package: str) -> list[str]:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.submodule_search_locations is None:
        return []
    return list(spec.submodule_search_locations)


OWN_SOURCE = _source_of("pgarcade")  # as this process loaded it


@functools.cache
def fingerprint() -> str:
    """A hash of all the code behind a built-in game's run, or a plain Gymnasium id's."""
    versions = {f"{each.name} {each.version}" for each in importlib.metadata.distributions()}
    sources = [_source_of(package) for package in REGISTRARS]
    return _digest([sys.version, sorted(versions), OWN_SOURCE, *sources])


def _has_unknown_inputs(spec: RunSpec) -> bool:
    """Whether the run depends on a person's own code, or on a language model's files."""
    if ":" in spec.env or spec.env in TASKS:
        return True
    if spec.advantage or spec.network:
        return True
    return any(change.get("advantage") for change in spec.changes)


def _path(entrant: Entrant) -> Path | None:
    """A file named by all that decides the run, or None where that is in doubt."""
    if _has_unknown_inputs(entrant.spec):
        return None
    if _source_of("pgarcade") != OWN_SOURCE:  # a worker may hold either the old code or the new
        return None
    name = _digest([fingerprint(), entrant.spec.to_dict(), asdict(entrant.job.stops)])
    return paths.home() / "races" / f"{name[:NAME_LENGTH]}.json"


def recall(entrant: Entrant) -> Finished | None:
    path = _path(entrant)
    if path is None:
        return None
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        curves = [_curve(rows) for rows in saved["curves"]]
        return Finished(dict(saved["result"]), Curves(*curves))
    except (OSError, ValueError, KeyError, TypeError):
        return None  # it will simply be run again


def _curve(rows: list[list[float]]) -> Curve:
    return Curve(np.array(rows, float).reshape(-1, CURVE_COLUMNS))


def keep(entrant: Entrant, run: Finished, code: str) -> None:
    """`code` is the `fingerprint` of the machine that made the run."""
    path = _path(entrant)
    if path is None or code != fingerprint():
        return
    curves = [curve.rows.tolist() for curve in vars(run.curves).values()]
    text = json.dumps({"result": run.result, "curves": curves})
    # A run that cannot be written is only run again next time, so the race goes on.
    with contextlib.suppress(RunError), replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
