"""Loading a pretrained model from its folder, with no request, no pickle and none of its code."""

import contextlib
import copy
import json
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub.constants
import torch
import transformers

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.models import WEIGHTS, WEIGHTS_INDEX, folder_of, weight_files
from pgarcade.envs.vocabulary import Vocabulary
from pgarcade.errors import UsageError
from pgarcade.text import label

SAFE_SUFFIXES = (".safetensors", ".safetensors.index.json")
NAMED_WEIGHTS = 3  # in a message about missing ones


@dataclass
class Pretrained:
    """A model as its folder has it. Nothing ever changes it."""

    name: str
    network: Any
    vocabulary: Vocabulary

    def copy_of_network(self) -> Any:
        """New layers around the same frozen weights, for one run to put its adapter in."""
        shared = {id(weight): weight for weight in self.network.parameters()}
        return copy.deepcopy(self.network, memo=shared)


# The runs of a race share one set of weights. An entry goes with the last run that holds it.
_in_use: weakref.WeakValueDictionary[object, Pretrained] = weakref.WeakValueDictionary()


def load_pretrained(settings: EnvSettings, device: str) -> Pretrained:
    """This never downloads."""
    folder = folder_of(settings.model, settings.revision)
    if not folder:
        wanted = settings.model
        if settings.revision:
            wanted += f" --revision {settings.revision}"
        raise UsageError(
            f"This run's model is not here. Run: pgarcade download {label(wanted, 200)}"
        )
    key = (folder.resolve(), _state_of_files(folder), device)
    pretrained = _in_use.get(key)
    if pretrained is None:
        pretrained = _load(settings.model, folder, device)
        _in_use[key] = pretrained
    return pretrained


def _state_of_files(folder: Path) -> frozenset[tuple[str, int, int, int]]:
    """It changes when a model is saved over."""
    stats = {file.name: file.stat() for file in folder.iterdir() if file.is_file()}
    return frozenset(
        (name, stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()
    )


@contextlib.contextmanager
def refusing_on_failure(name: str) -> Iterator[None]:
    """Each architecture has errors of its own. Report any of them under the model's name."""
    try:
        yield
    except Exception as error:
        reason = label(error, 300)
        raise UsageError(f"Cannot use {name} as a causal language model: {reason}") from error


def _load(name: str, folder: Path, device: str) -> Pretrained:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with refusing_on_failure(name), _offline(), torch.random.fork_rng([]):
        _check_files(folder)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            # A config.json may name kernels to fetch. None takes transformers' own code instead.
            attn_implementation=None,
            experts_implementation=None,
        )
        network, report = loaded
        _check_nothing_is_missing(sorted(report["missing_keys"]))
    network.eval().requires_grad_(False).to(device)
    return Pretrained(name, network, _vocabulary(tokenizer, network))


@contextlib.contextmanager
def _offline() -> Iterator[None]:
    """Despite `local_files_only`, some architectures call the Hub as they are imported."""
    before = huggingface_hub.constants.HF_HUB_OFFLINE
    huggingface_hub.constants.HF_HUB_OFFLINE = True
    try:
        yield
    finally:
        huggingface_hub.constants.HF_HUB_OFFLINE = before


def _check_files(folder: Path) -> None:
    """Despite `use_safetensors`, transformers opens any pickle that the folder's JSON names."""
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("quantization_config"):
        raise ValueError("it is quantised. Use the model that it was made from.")
    if (folder / "adapter_config.json").exists():
        raise ValueError("it holds an adapter already. Merge that into the model first.")
    named = config.get("transformers_weights") or WEIGHTS
    if not named.endswith(SAFE_SUFFIXES):
        raise ValueError(f"it keeps weights in {named}. Pickles are never opened.")
    for file in (folder / named, folder / WEIGHTS_INDEX):
        if file.suffix == ".json" and file.exists():
            weight_files(file)


def _check_nothing_is_missing(missing: list[str]) -> None:
    """transformers fills in missing weights at random."""
    if not missing:
        return
    names = ", ".join(missing[:NAMED_WEIGHTS])
    if len(missing) > NAMED_WEIGHTS:
        names += f" and {len(missing) - NAMED_WEIGHTS} more"
    raise ValueError(f"its files lack the weights {names}.")


def _vocabulary(tokenizer: Any, network: Any) -> Vocabulary:
    config = network.config.get_text_config()
    end_tokens = set()
    for listed in (tokenizer.eos_token_id, network.generation_config.eos_token_id):
        if isinstance(listed, int):
            end_tokens.add(listed)
        elif listed:
            end_tokens.update(listed)
    return Vocabulary(
        tokenizer=tokenizer,
        size=len(network.get_input_embeddings().weight),
        end_tokens=frozenset(end_tokens),
        context=getattr(config, "max_position_embeddings", None),
    )
