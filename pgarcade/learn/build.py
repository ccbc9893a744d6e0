"""An untrained network for a run, and the collectors that play with it."""

import math
from typing import Any

import torch
from torch import nn

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.catalog import open_env
from pgarcade.envs.models import check_extra
from pgarcade.learn.fast.convolution import FastConvPolicy
from pgarcade.learn.fast.state import FastStatePolicy
from pgarcade.learn.networks import ConvPolicy, StatePolicy
from pgarcade.learn.own_network import OwnPolicy
from pgarcade.learn.policy import Policy, planes_last
from pgarcade.learn.rollout import Collector


@torch.no_grad()
def build_policy(spec: RunSpec, info: EnvInfo, device: torch.device, fast: bool = True) -> Policy:
    if info.is_text:
        check_extra()
        from pgarcade.learn.language.policy import TextPolicy  # only text waits for transformers

        return TextPolicy(spec, info).to(device)
    if spec.network:
        return OwnPolicy(spec, info).to(device)
    suits_numpy = device.type == "cpu" and spec.precision == "float32" and bool(spec.hidden)
    kind: Any = FastStatePolicy if fast and suits_numpy else StatePolicy
    if info.sees_pixels:
        kind = FastConvPolicy if fast else ConvPolicy
    with torch.random.fork_rng([]):  # the program that called us keeps its own stream
        policy = kind(spec, info)
    generator = torch.Generator().manual_seed(spec.seed)
    for layer in policy.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d):
            weight, is_head = planes_last(layer.weight), layer in (policy.actor, policy.critic)
            spread = 0 if is_head else math.sqrt(2 / weight[0].numel())
            weight.copy_(torch.empty(weight.shape).normal_(std=spread, generator=generator))
            if layer.bias is not None:
                layer.bias.zero_()
    if device.type != "cpu":
        policy.chunk *= 256  # an accelerator wants few, large passes
    elif info.heavy:
        policy.chunk *= 4  # each pass ends by adding up a gradient, and this one is long
    return policy.to(device, memory_format=torch.channels_last)


def build_collectors(spec: RunSpec, policy: Policy, watched: bool) -> list[Collector]:
    """One for each of the run's lanes. Only the first is watched."""
    if policy.info.is_text:
        from pgarcade.learn.language.collector import text_collector

        return [text_collector(policy, spec, spec.envs, [spec.seed, 1])]
    copies, threads = spec.envs // spec.lanes, max(1, spec.latest.threads // spec.lanes)
    envs = (open_env(spec, copies, watched and not lane, threads) for lane in range(spec.lanes))
    return [Collector(env, [spec.seed, lane]) for lane, env in enumerate(envs, 1)]
