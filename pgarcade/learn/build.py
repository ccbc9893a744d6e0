"""An untrained network for a game."""

import math

import torch
from torch import nn

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.fast.convolution import FastConvPolicy
from pgarcade.learn.fast.distinct import DistinctConvPolicy
from pgarcade.learn.fast.recorded import RecordedConvPolicy
from pgarcade.learn.fast.state import FastStatePolicy
from pgarcade.learn.networks import ConvPolicy, StatePolicy
from pgarcade.learn.own_network import OwnPolicy
from pgarcade.learn.policy import Policy, planes_last

ACCELERATOR_CHUNKS = 256  # times as many observations go in one pass, as it wants few, large ones
# The observations in one pass of a heavy network. Cores share a minibatch's passes, so it should
# have several. But each ends by adding up a long gradient, so it should not have many.
LEAST_HEAVY_CHUNK = 32
MOST_HEAVY_CHUNK = 128


@torch.no_grad()
def build_policy(spec: RunSpec, info: EnvInfo, device: torch.device, fast: bool = True) -> Policy:
    if spec.network:
        return OwnPolicy(spec, info).to(device)
    kind = _kind_of_network(spec, info, device, fast)
    with torch.random.fork_rng([]):  # the program that called us keeps its own stream
        policy = kind(spec, info)
    _initialise(policy, spec.seed)
    if device.type != "cpu":
        policy.chunk *= ACCELERATOR_CHUNKS
    elif info.heavy:
        policy.chunk = min(max(policy.chunk, LEAST_HEAVY_CHUNK), MOST_HEAVY_CHUNK)
    policy.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return policy


def _kind_of_network(
    spec: RunSpec, info: EnvInfo, device: torch.device, fast: bool
) -> type[ConvPolicy] | type[StatePolicy]:
    # On a GPU the steps that share a picture would add up in any order, and a seed not repeat.
    if fast and info.paintable and device.type == "cpu":
        return DistinctConvPolicy
    if fast and info.heavy and device.type == "cuda":
        return RecordedConvPolicy
    if info.sees_pixels:
        return FastConvPolicy if fast else ConvPolicy
    suits_numpy = device.type == "cpu" and spec.precision == "float32" and bool(spec.hidden)
    return FastStatePolicy if fast and suits_numpy else StatePolicy


def _initialise(policy: Policy, seed: int) -> None:
    """He et al.'s random weights, except that the two heads start at 0."""
    generator = torch.Generator().manual_seed(seed)
    for layer in policy.modules():
        if not isinstance(layer, nn.Linear | nn.Conv2d):
            continue
        weight = planes_last(layer.weight)
        inputs = weight[0].numel()
        is_head = layer in (policy.actor, policy.critic)
        spread = 0 if is_head else math.sqrt(2 / inputs)
        weight.copy_(torch.empty(weight.shape).normal_(std=spread, generator=generator))
        if layer.bias is not None:
            layer.bias.zero_()
