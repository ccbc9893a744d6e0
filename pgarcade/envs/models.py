"""Finding a language model on this machine, and downloading one when that was asked for."""

import importlib.util
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pgarcade import paths
from pgarcade.data.settings.spec import DEFAULT_MODEL
from pgarcade.errors import UsageError, missing_extra
from pgarcade.text import label

NEEDED = ("config.json", "*.safetensors", "tokenizer*")


def check_extra() -> None:
    if not importlib.util.find_spec("transformers"):
        raise missing_extra("A language model", "language")


def folder_of(model: str, revision: str = "") -> Path | None:
    """Where it is, whole. This never uses the network."""
    check_extra()
    from huggingface_hub import try_to_load_from_cache

    folder = paths.typed(model)
    if not paths.is_file(folder / "config.json"):
        try:
            found = try_to_load_from_cache(model, "config.json", revision=revision or None)
        except ValueError:  # it is no model's name
            return None
        folder = Path(found).parent if isinstance(found, str) else folder
    return folder if all(any(folder.glob(each)) for each in NEEDED) else None


def is_here(model: str = DEFAULT_MODEL) -> bool:
    return bool(importlib.util.find_spec("transformers") and folder_of(model))


def download(model: str, revision: str, tell: Callable[[str], None]) -> Path:
    """Unless it is here already. It says first what it will fetch, and then how far it has got."""
    if folder := folder_of(model, revision):
        return folder
    if os.path.isdir(paths.typed(model)):  # noqa: PTH112
        raise UsageError(f"The folder {model} needs {', '.join(NEEDED)}. Pickles are never opened.")
    import huggingface_hub as hub
    from tqdm import tqdm

    class Told(tqdm):
        def display(self, *_: Any, **__: Any) -> None:
            if self.total:
                share, megabytes = self.n / self.total, self.total / 1e6
                tell(f"Downloading {model}: {share:.0%} of {megabytes:,.0f} MB.")

    which: dict[str, Any] = {"revision": revision or None}
    try:
        files = ["model.safetensors"]
        if not hub.file_exists(model, files[0], **which):
            index = Path(hub.hf_hub_download(model, f"{files[0]}.index.json", **which))
            files = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        urls = (hub.hf_hub_url(model, name, **which) for name in files)
        size = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
        tell(f"Downloading {model} from Hugging Face: {size / 1e6:,.0f} MB, this once.")
        bar: Any = lambda **given: Told(**given | {"mininterval": 2, "disable": False})  # noqa: E731
        for name in files:
            hub.hf_hub_download(model, name, tqdm_class=bar, **which)
        from transformers import AutoTokenizer

        AutoTokenizer.from_pretrained(model, trust_remote_code=False, **which)
        return Path(hub.hf_hub_download(model, "config.json", **which)).parent
    except Exception as error:  # each HTTP library has errors of its own
        why = label(error, 200)
        raise UsageError(f"Could not download {model} as safetensors: {why}") from error
