"""The frozen model, run by transformers. Texts that begin alike share the work on their beginning.

A batch is laid out as one sequence, the nodes of a tree of prefixes, in which each token attends
only to its own ancestors. The adapter changes only the upper layers, so what the lower ones made of
a token while acting serves again for learning. `load_model` checks that neither changes a result.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.models import folder_of
from pgarcade.errors import UsageError
from pgarcade.text import label

ADAPTED_SHARE = 0.6  # of the layers
Prefix = tuple[int, ...]
Adapter = Sequence[Callable[[Tensor], Tensor]]  # what to add to each adapted layer's output


class LanguageModel:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = network.eval().requires_grad_(False), tokenizer
        self.context = getattr(network.config, "max_position_embeddings", None) or 10**9
        self.shares_work = True
        lists = (each for each in network.base_model.modules() if isinstance(each, nn.ModuleList))
        self._layers = max(lists, key=len)
        self._upper = list(self._layers)[-math.ceil(ADAPTED_SHARE * len(self._layers)) :]
        self.adapted = [
            x for layer in self._upper for x in layer.modules() if isinstance(x, nn.Linear | Conv1D)
        ]
        for index, linear in enumerate(self.adapted):
            linear.register_forward_hook(partial(self._adapt, index))
        if network.device.type == "cpu" and torch.backends.mkldnn.is_available():
            for linear in (each for each in network.modules() if type(each) is nn.Linear):
                linear.forward = partial(_through_onednn, linear)  # type: ignore[method-assign]
        self._upper[0].register_forward_pre_hook(self._at_the_seam)
        self._adapter: Adapter = ()
        self._seam: Tensor | None = None  # what passes from the lower layers to the upper
        self.forget()

    def __deepcopy__(self, _: object) -> Self:
        return self

    def forget(self) -> None:
        """At the start of a batch."""
        self._lower: dict[Prefix, Tensor] = {}  # in the order of the cache
        self._cache = transformers.DynamicCache()

    def _adapt(self, index: int, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + self._adapter[index](inputs[0]) if self._adapter else output

    def _at_the_seam(self, _: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...] | None:
        if self._seam is None and inputs:
            self._seam = inputs[0]
        return (self._seam, *inputs[1:]) if inputs else None

    def log_probs(self, texts: list[Prefix], adapter: Adapter = (), acting: bool = False) -> Tensor:
        """Of the next token, after each text. With no adapter, it is the starting model.

        `acting` says that each text is one token longer than at the last call, or begins a batch.
        """
        distinct, self._adapter, self._seam = list(dict.fromkeys(texts)), adapter, None
        if self.shares_work:
            hidden = self._on_a_tree(distinct, acting)
            logits = self.network.get_output_embeddings()(hidden)
        else:
            longest, ends = max(map(len, distinct)), [len(text) - 1 for text in distinct]
            padded = self._tensor([text + (0,) * (longest - len(text)) for text in distinct])
            logits = self.network(padded, use_cache=False).logits[range(len(ends)), ends]
        place = {text: index for index, text in enumerate(distinct)}
        return logits.float().log_softmax(dim=1)[[place[text] for text in texts]]

    def _tensor(self, numbers: Any) -> Tensor:
        return torch.tensor(numbers, device=self.network.device)

    def _on_a_tree(self, texts: list[Prefix], acting: bool) -> Tensor:
        nodes = list(dict.fromkeys(text[:end] for text in texts for end in range(1, len(text) + 1)))
        earlier = list(self._lower) if acting else []
        is_known = not acting and all(node in self._lower for node in nodes)
        nodes = [node for node in nodes if not (acting and node in self._lower)]
        place = {node: index for index, node in enumerate([*earlier, *nodes])}
        mask = np.full((len(nodes), len(place)), np.finfo(np.float32).min, np.float32)
        for row, node in enumerate(nodes):
            mask[row, [place[node[:end]] for end in range(1, len(node) + 1)]] = 0
        every = list(self._layers)
        try:
            if is_known:
                self._seam = torch.stack([self._lower[node] for node in nodes])[None]
                del self._layers[: -len(self._upper)]
            hidden = self.network.base_model(
                input_ids=self._tensor([[node[-1] for node in nodes]]),
                position_ids=self._tensor([[len(node) - 1 for node in nodes]]),
                attention_mask=self._tensor(mask)[None, None],
                cache=self._cache if acting else None,
                use_cache=acting,
            )[0][0]
        finally:
            del self._layers[:]
            self._layers.extend(every)
        if acting and self._seam is not None:
            self._lower.update(zip(nodes, self._seam[0], strict=True))
        return hidden[[place[text] - len(earlier) for text in texts]]


def _through_onednn(linear: nn.Linear, x: Tensor) -> Tensor:
    """The same product. On AMD processors torch's usual library takes twice as long over it."""
    return nn.functional.linear(x.to_mkldnn(), linear.weight, linear.bias).to_dense()


@torch.no_grad()
def _sharing_is_exact(model: LanguageModel) -> bool:
    """It is not for a model with no attention, say, or one that does more after its last layer."""
    texts, found = [(1, 2, 3), (1, 4, 5), (2, 1)], []
    try:
        model.log_probs([text[:-1] for text in texts[:2]], acting=True)
        found += [model.log_probs(texts, acting=True), model.log_probs(texts)]
    except Exception:  # an unknown architecture may fail in any way
        return False
    finally:
        model.shares_work = False
        model.forget()
    plain = model.log_probs(texts)
    return all(torch.allclose(each, plain, atol=2e-3) for each in found)


@lru_cache(maxsize=1)
def _load(folder: Path, device: str) -> LanguageModel:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        network: Any = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, **safely
        )
    except Exception as error:  # each architecture has errors of its own
        raise UsageError(
            f"Cannot load {folder} as a causal language model: {label(error, 200)}"
        ) from error
    model = LanguageModel(network.to(device), tokenizer)
    model.shares_work = _sharing_is_exact(model)
    return model


def load_model(settings: EnvSettings, device: str = "cpu") -> LanguageModel:
    """One copy serves every run in a process. This never downloads."""
    if not (folder := folder_of(settings.model, settings.revision)):
        which = f"{settings.model} --revision {settings.revision}".removesuffix(" --revision ")
        raise UsageError(
            f"This run's model is not here. Run: pgarcade download {label(which, 200)}"
        )
    with torch.random.fork_rng([]):
        return _load(folder, device)
