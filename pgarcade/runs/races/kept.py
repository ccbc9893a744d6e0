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
from pgarcade.envs.outside.registry import EXTRAS
from pgarcade.envs.text import TASKS
from pgarcade.errors import RunError
from pgarcade.runs.races.plan import Entrant
from pgarcade.runs.store.files import replacing

REGISTRARS = ("gymnasium", *(package for package, _ in EXTRAS.values()))  # of every plain id


def _digest(about: object) -> str:
    return hashlib.sha256(json.dumps(about, sort_keys=True, default=str).encode()).hexdigest()


def _source_of(package: str) -> str:
    spec, digest = importlib.util.find_spec(package), hashlib.sha256()
    for folder in (spec and spec.submodule_search_locations) or ():
        # The same on every system, whatever its order of names and git's line endings there.
        for file in sorted(filter(Path.is_file, Path(folder).rglob("*.py")), key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


OWN_SOURCE = _source_of("pgarcade")  # as this process loaded it


@functools.cache
def fingerprint() -> str:
    """Of all the code behind a built-in game's run, or a plain Gymnasium id's."""
    versions = {f"{each.name} {each.version}" for each in importlib.metadata.distributions()}
    return _digest([sys.version, sorted(versions), OWN_SOURCE, *map(_source_of, REGISTRARS)])


def _path(entrant: Entrant) -> Path | None:
    """Named by all that decides the run. None where that is in doubt."""
    spec = entrant.spec
    later = any(each.get("advantage") for each in spec.changes)
    if ":" in spec.env or spec.advantage or spec.network or spec.env in TASKS or later:
        return None
    name = _digest([fingerprint(), spec.to_dict(), asdict(entrant.job.stops)])
    # After an edit, a worker may hold either the old code or the new.
    unedited = _source_of("pgarcade") == OWN_SOURCE
    return paths.home() / "races" / f"{name[:32]}.json" if unedited else None


def recall(entrant: Entrant) -> Finished | None:
    if not (path := _path(entrant)):
        return None
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        curves = (Curve(np.array(rows, float).reshape(-1, 4)) for rows in saved["curves"])
        return Finished(dict(saved["result"]), Curves(*curves))
    except (OSError, ValueError, KeyError, TypeError):
        return None  # it will simply be run again


def keep(entrant: Entrant, run: Finished, code: str) -> None:
    """`code` is the `fingerprint` of the machine that made the run."""
    if not (path := _path(entrant)) or code != fingerprint():
        return
    curves = [each.rows.tolist() for each in vars(run.curves).values()]
    text = json.dumps({"result": run.result, "curves": curves})
    # A race can do without its memory.
    with contextlib.suppress(RunError), replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
