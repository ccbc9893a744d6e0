"""Checkpoints that are wrong inside, with a checksum that is right."""

import json

import safetensors
import safetensors.numpy

from pgarcade.runs.store import checkpoint
from tests.helpers import ROOT

VERSION_1 = (ROOT / "tests") / "fixtures" / "version-1.safetensors"
GOOD = VERSION_1.read_bytes()


def contents(source=VERSION_1):
    with safetensors.safe_open(source, "np") as file:
        return file.metadata(), safetensors.numpy.load(source.read_bytes())


def forge(path, edit=lambda about: None, arrays=None, source=VERSION_1, **metadata):
    """A copy of `source` with its JSON edited and these arrays put in. None takes one out."""
    old, kept = contents(source)
    kept = {name: array for name, array in (kept | (arrays or {})).items() if array is not None}
    about = json.loads(old["run"])
    edit(about)
    text = json.dumps(about)
    sealed = {"run": text, "checksum": checkpoint.checksum(text, kept)}
    safetensors.numpy.save_file(kept, path, old | sealed | metadata)
    return path
