"""Finding a language model on this machine, and downloading one when that was asked for."""

import contextlib
import importlib.util
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pgarcade import paths
from pgarcade.data.settings.spec import DEFAULT_MODEL
from pgarcade.errors import UsageError, missing_extra
from pgarcade.text import label

CONFIG = "config.json"
NEEDED = (CONFIG, "*.safetensors", "tokenizer*")
WEIGHTS = "model.safetensors"
WEIGHTS_INDEX = "model.safetensors.index.json"  # of a model that comes in several files
GENERATION_CONFIG = "generation_config.json"  # it may list more tokens that end an answer


def has_extra() -> bool:
    return all(importlib.util.find_spec(module) for module in ("transformers", "peft"))


def check_extra() -> None:
    if not has_extra():
        raise missing_extra("A language model", "language")


def folder_of(model: str, revision: str = "") -> Path | None:
    """The folder that holds all of the model, if there is one. This never uses the network."""
    check_extra()
    from huggingface_hub import try_to_load_from_cache

    folder = paths.typed(model)
    if not paths.is_file(folder / CONFIG):
        try:
            cached = try_to_load_from_cache(model, CONFIG, revision=revision or None)
        except ValueError:  # it is no model's name
            return None
        if isinstance(cached, str):
            folder = Path(cached).parent
    for pattern in NEEDED:
        if not any(folder.glob(pattern)):
            return None
    return folder


def is_here(model: str = DEFAULT_MODEL) -> bool:
    return has_extra() and folder_of(model) is not None


def download(model: str, revision: str, tell: Callable[[str], None]) -> Path:
    """Fetch the model, unless it is here. `tell` hears its size first, and then the progress."""
    folder = folder_of(model, revision)
    if folder:
        return folder
    if os.path.isdir(paths.typed(model)):  # noqa: PTH112
        raise UsageError(f"The folder {model} needs {', '.join(NEEDED)}. Pickles are never opened.")
    import huggingface_hub as hub
    from transformers import AutoTokenizer

    with _reporting(model):
        _fetch_generation_config(model, revision)
        _fetch_weights(model, revision, tell)
        AutoTokenizer.from_pretrained(model, revision=revision or None, trust_remote_code=False)
        config = hub.hf_hub_download(model, CONFIG, revision=revision or None)
    return Path(config).parent


def complete(model: str, folder: Path) -> None:
    """Fetch the list of end tokens, if another program left it out of Hugging Face's cache."""
    import huggingface_hub as hub

    if folder.parent.name != "snapshots" or paths.typed(model).is_dir():
        return
    # None means that nobody has asked yet whether the model has this file.
    if hub.try_to_load_from_cache(model, GENERATION_CONFIG, revision=folder.name) is None:
        with _reporting(model):
            _fetch_generation_config(model, revision=folder.name)


@contextlib.contextmanager
def _reporting(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each HTTP library has errors of its own
        why = label(error, 200)
        raise UsageError(f"Could not download {model} as safetensors: {why}") from error


def _fetch_generation_config(model: str, revision: str) -> None:
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    with contextlib.suppress(RemoteEntryNotFoundError):
        hub.hf_hub_download(model, GENERATION_CONFIG, revision=revision or None)


def _fetch_weights(model: str, revision: str, tell: Callable[[str], None]) -> None:
    import huggingface_hub as hub
    from tqdm import tqdm

    class ProgressInWords(tqdm):
        """Tells the progress every two seconds, in place of drawing a bar."""

        def __init__(self, **settings: Any) -> None:
            settings.update(mininterval=2, disable=False)
            super().__init__(**settings)

        def display(self, *_: object, **__: object) -> None:
            if self.total:
                share = self.n / self.total
                tell(f"Downloading {model}: {share:.0%} of {self.total / 1e6:,.0f} MB.")

    commit = revision or None
    files = [WEIGHTS]
    if not hub.file_exists(model, WEIGHTS, revision=commit):
        index = Path(hub.hf_hub_download(model, WEIGHTS_INDEX, revision=commit))
        files = weight_files(index)
    urls = [hub.hf_hub_url(model, name, revision=commit) for name in files]
    size = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
    tell(f"Downloading {model} from Hugging Face: {size / 1e6:,.0f} MB, this once.")
    for name in files:
        hub.hf_hub_download(model, name, revision=commit, tqdm_class=ProgressInWords)


def weight_files(index: Path) -> list[str]:
    """The files that an index names. Raises ValueError unless all are safetensors."""
    file_of_each_weight = json.loads(index.read_bytes())["weight_map"]
    files = sorted(set(file_of_each_weight.values()))
    for file in files:
        if not file.endswith(".safetensors"):
            raise ValueError(f"it keeps weights in {file}. Pickles are never opened.")
    return files
