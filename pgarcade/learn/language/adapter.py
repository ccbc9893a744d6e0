"""The only part of a language model that learns: a low-rank adapter, LoRA (Hu et al., 2021).

Each adapted layer gains GAIN · x · down · up. `up` starts at 0, so the untrained policy is the
starting model.
"""

import math
from typing import Any

import peft
import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

RANK = 2
GAIN = 2
ADAPTED_SHARE = 0.6  # of the layers. They are the upper ones, so the backward pass stops early


def add_adapter(network: Any, seed: int) -> tuple[peft.PeftModel, nn.ModuleList]:
    """Return the network with an adapter in it, and the adapter's own parameters."""
    targets = _linear_layers_to_adapt(network)
    config = peft.LoraConfig(
        r=RANK,
        lora_alpha=GAIN * RANK,
        target_modules=list(targets),
        # GPT-2 keeps its matrices the other way round.
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in targets.values()),
    )
    with torch.random.fork_rng([]):  # the program that called us keeps its own stream
        adapted = peft.PeftModel(network, config).eval()

    generator = torch.Generator().manual_seed(seed)
    parameters = nn.ModuleList()
    for name in targets:
        layer = network.get_submodule(name)
        down = layer.lora_A[adapted.active_adapter].weight
        up = layer.lora_B[adapted.active_adapter].weight
        inputs = down.shape[1]
        start = torch.randn(inputs, RANK, generator=generator) / math.sqrt(inputs)
        down.detach().copy_(start.T)
        parameters.append(nn.ParameterDict({"down": down, "up": up}))
    return adapted, parameters


def _linear_layers_to_adapt(network: Any) -> dict[str, nn.Module]:
    """Every linear layer in the upper blocks, by name."""
    lists = [module for module in network.base_model.modules() if isinstance(module, nn.ModuleList)]
    blocks = max(lists, key=len)
    upper_blocks = blocks[-math.ceil(ADAPTED_SHARE * len(blocks)) :]
    in_upper_blocks = set(upper_blocks.modules())
    return {
        name: module
        for name, module in network.named_modules()
        if module in in_upper_blocks and isinstance(module, nn.Linear | Conv1D)
    }
