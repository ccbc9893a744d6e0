"""The paths that a checkpoint leaves out, kept in its maker's data folder.

A checkpoint holds only its note's id, which is random. So a run finds its files on the machine
that made it, and tells nobody else where they are.
"""

import contextlib
import functools
import json
import uuid
from pathlib import Path
from typing import Any

from pgarcade import paths
from pgarcade.errors import RunError
from pgarcade.runs.store.files import replacing


def remember(own: dict[str, Any], shared: dict[str, Any]) -> str | None:
    """Note each setting that differs in the shared file. Returns the note's id, if any does."""
    note = {}
    for name, value in own.items():
        shared_text = json.dumps(shared[name])
        if json.dumps(value) != shared_text:
            note[name] = {"shared": shared_text, "own": value}
    if not note:
        return None
    text = json.dumps(note)
    note_id = _id_of(text)
    # The run matters more than its note, without which it only asks for the paths.
    with contextlib.suppress(RunError), replacing(_path(note_id)) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return note_id


def recall(note_id: str | None, shared: dict[str, Any]) -> dict[str, Any]:
    """The settings with their paths put back, or as they are where this machine has no note."""
    if note_id is None:
        return shared
    try:
        note = json.loads(_path(note_id).read_text(encoding="utf-8"))
        own = {}
        for name, entry in note.items():
            if entry["shared"] == json.dumps(shared.get(name)):
                own[name] = entry["own"]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return shared
    return shared | own


@functools.cache
def _id_of(note: str) -> str:
    """The same for every save of a run. A hash of the note would let anybody test a guess at it."""
    return uuid.uuid4().hex


def _path(note_id: str) -> Path:
    return paths.home() / "paths" / f"{note_id}.json"
