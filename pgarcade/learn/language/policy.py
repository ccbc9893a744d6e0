"""π(next token | the text so far): a frozen model, and a low-rank adapter, which alone learns."""

from typing import Any

import torch
from torch import Tensor, nn

from pgarcade.data.distributions.tokens import Tokens
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.text import PADDING
from pgarcade.learn.language.model import Prefix, load_model
from pgarcade.learn.policy import Inputs, Policy

RANK = 2
GAIN = 2.0


class LowRank(nn.Module):
    """x ↦ B A x (Hu et al., 2021). B starts at 0, so the untrained policy is the starting model."""

    def __init__(self, linear: Any, generator: torch.Generator) -> None:
        super().__init__()
        # GPT-2 keeps its matrices the other way round.
        outputs, inputs = linear.weight.shape[:: 1 if isinstance(linear, nn.Linear) else -1]
        self.down = nn.Parameter(torch.randn(inputs, RANK, generator=generator) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.down * GAIN @ self.up


class TextPolicy(Policy):
    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        model, generator = load_model(spec, spec.device), torch.Generator().manual_seed(spec.seed)
        adapter = nn.ModuleList(LowRank(each, generator) for each in model.adapted)
        super().__init__(spec, info, adapter, nn.Identity())
        self.model, self.adapter = model, list(adapter)  # the model is no part of `state_dict`
        self.distribution = Tokens(text_of=lambda token: model.tokenizer.decode([token]))
        self.chunk = max(1, 5 * 10**6 // len(model.tokenizer))

    def forward(self, inputs: Inputs | Tensor) -> tuple[Tensor, Tensor]:
        rows = inputs if isinstance(inputs, Tensor) else inputs.seen
        log_probs = self.model.log_probs(prefixes(rows), self.adapter)
        return log_probs, log_probs.new_zeros(len(log_probs))

    def calibrate(self, inputs: Inputs) -> None:
        pass


def prefixes(rows: Any) -> list[Prefix]:
    return [tuple(token for token in row if token != PADDING) for row in rows.tolist()]
