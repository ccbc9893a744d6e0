"""Whether a language run's model and prompts are still the ones that it was trained on.

A model from Hugging Face needs no fingerprint: the run keeps its revision.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from pgarcade import paths
from pgarcade.data.records.snapshot import Fingerprints, Snapshot
from pgarcade.data.settings.spec import DEFAULT_MODEL, RunSpec
from pgarcade.envs.models import folder_of
from pgarcade.envs.text import read_prompts
from pgarcade.errors import UsageError
from pgarcade.runs.store.sharing import names_folder
from pgarcade.text import label

WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"
# By name, since the folder may also hold a README, the prompts or the run's own checkpoint.
MODEL_FILES = (
    WEIGHTS,
    INDEX,
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "merges.txt",
)


def fingerprints_of(spec: RunSpec) -> Fingerprints:
    """Of a language run's files as they are now."""
    return Fingerprints(model=_of_local_model(spec), prompts=_of_own_prompts(spec))


def verified(saved: Snapshot) -> Fingerprints:
    """The run's fingerprints, once its files are seen to match. An older format takes new ones."""
    if not saved.info.is_text:
        return Fingerprints()
    return Fingerprints(model=verified_model(saved), prompts=_verified_prompts(saved))


def is_from_hub(saved: Snapshot) -> bool:
    spec = saved.spec
    if saved.fingerprints.model or names_folder(spec.model):
        return False
    return bool(spec.revision) or spec.model == DEFAULT_MODEL


def verified_model(saved: Snapshot) -> str:
    if not saved.info.is_text or is_from_hub(saved):
        return ""
    spec = saved.spec
    name = label(spec.model, 1000)
    folder = folder_of(spec.model, spec.revision)
    if not folder:
        raise UsageError(f"This run's model is not in {name}. Say where it is: --model FOLDER")
    if not saved.fingerprints.model:
        return _of_local_model(spec)
    if _of_model(folder) != saved.fingerprints.model:
        raise UsageError(
            f"The model in {name} has changed: it is not the one that this run's adapter was "
            "trained on. Give that one with --model FOLDER, or start a new run."
        )
    return saved.fingerprints.model


def _verified_prompts(saved: Snapshot) -> str:
    prompts = saved.spec.prompts
    is_file = isinstance(prompts, str)
    name = label(prompts, 1000)
    if saved.spec.env == "text" and is_file and not paths.is_file(paths.typed(str(prompts))):
        raise UsageError(
            f"This run's prompts are not in {name}. Say where they are: --prompts FILE"
        )
    now = _of_own_prompts(saved.spec)
    trained_on = saved.fingerprints.prompts  # an older format has none
    if trained_on and trained_on != now:
        edited = "These prompts"
        if is_file:
            edited = f"The prompts in {name}"
        raise UsageError(
            f"{edited} have been edited: they are not the ones that this run was trained on. "
            "Give those with --prompts FILE, or start a new run."
        )
    return now


def of_prompts(prompts: str | Sequence[str]) -> str:
    """Of the prompts as they are read, so that line endings and blank lines do not count."""
    return hashlib.sha256(json.dumps(read_prompts(prompts)).encode()).hexdigest()


def _of_own_prompts(spec: RunSpec) -> str:
    if spec.env != "text":  # a built-in task makes its own
        return ""
    return of_prompts(spec.prompts)


def _of_local_model(spec: RunSpec) -> str:
    folder = paths.typed(spec.model)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return ""
    return _of_model(folder)


def _of_model(folder: Path) -> str:
    digests = {}
    for name in sorted({*MODEL_FILES, *_shards(folder)}):
        if paths.is_file(folder / name):
            digests[name] = _of_file(folder / name)
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()


def _shards(folder: Path) -> list[str]:
    """The files of a model that is saved in parts. A bad index is refused when it loads."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        index = json.loads((folder / INDEX).read_bytes())
        return [name for name in index["weight_map"].values() if name.endswith(".safetensors")]
    return []


def _of_file(path: Path) -> str:
    try:
        if path.suffix in (".json", ".txt"):  # git may have changed its line endings
            return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
