"""From texts to the log-probability of each next token, by transformers' own forward pass.

The right answer is always that of one plain pass over a prompt and its answer. `PlainForward` makes
just that pass. `CachedForward` reads each prompt once, and shares its cache among its answers.
"""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from pgarcade.envs.texts import PADDING, Texts

# The tests hold each of these to a plain pass. Another family may ignore the positions that padding
# needs, or keep a cache that no gradient flows through.
CACHED_FAMILIES = frozenset(
    {
        "gemma2",
        "gemma3_text",
        "gpt2",
        "gpt_neox",
        "granite",
        "lfm2",
        "llama",
        "mistral",
        "olmo2",
        "phi3",
        "qwen2",
        "qwen3",
    }
)

# Gives the next token's log-probabilities for each text. It is called with the prompts, and then
# again and again with texts that are one token longer. It is also told which of the last call's
# texts each of them continues.
Writer = Callable[[Texts, np.ndarray], Tensor]


class Forward(Protocol):
    shares_prompts: bool

    def log_probs(self, texts: Texts) -> Tensor:
        """log π(· | text), as [text, token]."""

    def writer(self) -> Writer:
        """The same, for answers that are being written."""


def forward_for(network: Any) -> Forward:
    if network.config.model_type in CACHED_FAMILIES:
        return CachedForward(network)
    return PlainForward(network)


class PlainForward:
    shares_prompts = False

    def __init__(self, network: Any) -> None:
        self._network = network

    def log_probs(self, texts: Texts) -> Tensor:
        # Texts go together only if their prompts are as long, so that no padding comes first.
        lengths = texts.prompt_lengths
        parts = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        logits = torch.cat([self._logits(texts.take(part)) for part in parts])
        original_order = np.argsort(np.concatenate(parts))
        return logits[original_order].log_softmax(dim=1)

    def writer(self) -> Writer:
        return lambda texts, _: self.log_probs(texts)

    def _logits(self, texts: Texts) -> Tensor:
        longest, within = texts.longest()
        tokens = np.hstack([longest.prompts, longest.answers]).clip(min=0)
        # The logits that are wanted, counted back from the end.
        places = texts.answer_lengths - longest.answers.shape[1] - 1
        output = self._network(
            input_ids=torch.tensor(tokens, dtype=torch.long, device=self._network.device),
            use_cache=False,
            logits_to_keep=-int(places.min()),
        )
        return output.logits[within, places]


class CachedForward:
    shares_prompts = True

    def __init__(self, network: Any) -> None:
        self._network = network

    def log_probs(self, texts: Texts) -> Tensor:
        # One pass over an answer gives the logits after each of its tokens.
        longest, within = texts.longest()
        prompts, prompt_of_answer = np.unique(longest.prompts, axis=0, return_inverse=True)

        reader = _Reader(self._network)
        logits = reader.read(prompts, logits_to_keep=1)[prompt_of_answer]
        if longest.answers.size:
            reader.branch(prompt_of_answer)
            later_logits = reader.read(longest.answers, logits_to_keep=longest.answers.shape[1])
            logits = torch.cat([logits, later_logits], dim=1)
        return logits[within, texts.answer_lengths].log_softmax(dim=1)

    def writer(self) -> Writer:
        return _CachedWriter(self._network)


class _CachedWriter:
    """Texts that are the same so far share one row of the cache."""

    def __init__(self, network: Any) -> None:
        self._reader = _Reader(network)
        self._row_of_text: np.ndarray | None = None

    def __call__(self, texts: Texts, continued: np.ndarray) -> Tensor:
        if self._row_of_text is None:
            tokens, self._row_of_text = np.unique(texts.prompts, axis=0, return_inverse=True)
        else:
            moves = np.column_stack([self._row_of_text[continued], texts.answers[:, -1]])
            distinct_moves, self._row_of_text = np.unique(moves, axis=0, return_inverse=True)
            self._reader.branch(distinct_moves[:, 0])
            tokens = distinct_moves[:, 1:]
        logits = self._reader.read(tokens, logits_to_keep=1)[:, 0]
        return logits.log_softmax(dim=1)[self._row_of_text]


class _Reader:
    """A network part of the way through a batch of texts. Its cache holds what it has read."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._cache: Any = None
        self._is_token: Tensor | None = None  # [text, place]: false in the padding

    def read(self, tokens: np.ndarray, logits_to_keep: int) -> Tensor:
        """Read on, and return the logits after the last tokens, as [text, place, token]."""
        new = torch.tensor(tokens, dtype=torch.long, device=self._network.device)
        is_token = new != PADDING
        if self._is_token is not None:
            is_token = torch.cat([self._is_token, is_token], dim=1)
        positions = (is_token.cumsum(dim=1) - 1).clamp(min=0)
        # A count would give the output layer a strided slice, which it multiplies text by text.
        last_places = torch.arange(-logits_to_keep, 0, device=new.device)
        output = self._network(
            input_ids=new.clamp(min=0),
            attention_mask=is_token.long(),
            position_ids=positions[:, -new.shape[1] :],
            cache=self._cache,
            use_cache=True,
            logits_to_keep=last_places,
        )
        self._cache = output.cache
        self._is_token = is_token
        return output.logits

    def branch(self, rows: np.ndarray) -> None:
        """Carry on with these rows, which may repeat. Gradients flow back through the cache."""
        assert self._is_token is not None
        chosen = torch.tensor(rows, dtype=torch.long, device=self._network.device)
        self._cache.reorder_cache(chosen)
        self._is_token = self._is_token[chosen]
