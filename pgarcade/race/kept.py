"""Finished runs, kept so that an interrupted race goes on where it stopped."""

import contextlib
import hashlib
import importlib.util
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from pgarcade import __version__, paths
from pgarcade.errors import RunError
from pgarcade.race.plan import Entrant
from pgarcade.runtime.messages import Finished
from pgarcade.store.files import replacing

MOST_KEPT = 2000


def _path(entrant: Entrant) -> Path:
    """Named by all that decides the run, including the text of a person's own code."""
    spec = entrant.spec
    about = [__version__, spec.to_dict(), asdict(entrant.job.stops)]
    digest = hashlib.sha256(json.dumps(about, sort_keys=True, default=str).encode())
    sources = [spec.advantage.rpartition(":")[0]]
    if module := spec.env.rpartition(":")[0].partition(".")[0]:
        installed = importlib.util.find_spec(module)
        sources += [f"{module}.py", (installed and installed.origin) or ""]
    for source in map(Path, sources):
        if source.is_file():
            digest.update(source.read_bytes())
    return paths.home() / "races" / f"{digest.hexdigest()[:32]}.json"


def recall(entrant: Entrant) -> Finished | None:
    try:
        saved = json.loads(_path(entrant).read_text(encoding="utf-8"))
        return Finished(dict(saved["result"]), np.array(saved["curve"], float).reshape(-1, 2))
    except (OSError, ValueError, KeyError, TypeError):
        return None  # it will simply be run again


def keep(entrant: Entrant, run: Finished) -> None:
    path = _path(entrant)
    with contextlib.suppress(RunError, OSError):  # a race can do without its memory
        with replacing(path) as scratch:
            text = json.dumps({"result": run.result, "curve": run.curve.tolist()})
            scratch.write_text(text, encoding="utf-8")
        for old in sorted(path.parent.glob("*.json"), key=lambda p: p.stat().st_mtime)[:-MOST_KEPT]:
            old.unlink()
