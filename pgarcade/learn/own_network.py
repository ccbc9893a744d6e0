"""A policy around a student's own network."""

import copy

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import MAX_PARAMETERS
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.learn.policy import CHUNK_NUMBERS, Inputs, Policy
from pgarcade.text import label
from pgarcade.user_code import UserFunction

TRIAL_BATCH = 3


class NoCritic(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.new_zeros(len(x), 1)


class OwnPolicy(Policy):
    """It is given a state as it is, or a picture from 0 to 1, and nothing is fitted for it."""

    middle: Tensor
    reach: Tensor

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        if info.beside:
            raise UsageError(
                f"A network of your own takes one array, and this policy sees {info.sees}. "
                "Choose one with observation_key, or set observe to pixels or state."
            )
        make = UserFunction(spec.network, "network")
        pi = info.distribution
        has_critic = spec.estimator.uses_critic
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(spec.seed)
            actor = _checked(make, info, outputs=pi.outputs)
            critic = _checked(make, info, outputs=1) if has_critic else NoCritic()
        # A copy, in case it hands out the same layers each time it is called.
        actor, critic = copy.deepcopy((actor, critic))
        super().__init__(spec, info, actor, critic)
        self._make = make
        self.has_hidden_units = False
        self.chunk = max(1, CHUNK_NUMBERS // self.centre.numel())

        middle, top = pi.in_units(np.array([[0.0], [1.0]]))
        self.register_buffer("middle", torch.tensor(middle).float(), persistent=False)
        self.register_buffer("reach", torch.tensor(top - middle).float(), persistent=False)
        self.eval()  # under dropout or batch norm, the policy that learns is not the one that acted

        groups_in_use = self.groups() if has_critic else self.groups()[:1]
        if not all(groups_in_use):
            raise UsageError(f"{make} gave a network with no weights to learn.")

    def features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        brightest = 255 if self.info.sees_pixels else 1
        x = inputs.seen.float() / brightest
        return x, x.clone()  # either may change its input in place

    def outputs(self, features: Tensor) -> Tensor:
        """A Gaussian's means come in the environment's units. Logits pass as they are."""
        with self._make.its_imports():
            return (self.actor(features) - self.middle) / self.reach

    def value(self, features: Tensor) -> Tensor:
        with self._make.its_imports():
            return super().value(features)

    def calibrate(self, inputs: Inputs) -> None:
        """Nothing is fitted."""

    def as_stored(self, weights: Tensor) -> Tensor:
        return weights

    def from_stored(self, stored: Tensor) -> Tensor:
        return stored


def _checked(make: UserFunction, info: EnvInfo, outputs: int) -> nn.Module:
    if info.sees_pixels:
        space = spaces.Box(0, 1, info.shape, np.float32)
    else:
        space = spaces.Box(-np.inf, np.inf, info.shape, np.float32)
    network = make(space, outputs)
    if not isinstance(network, nn.Module):
        raise UsageError(f"{make} returned {label(repr(network))}, not a torch.nn.Module.")
    batch = torch.zeros(TRIAL_BATCH, *info.shape)
    wanted = (TRIAL_BATCH, outputs)
    try:
        with make.its_imports():
            shape = tuple(network.eval()(batch).shape)
    except Exception as error:
        problem = f"Its network fails on a batch of shape {tuple(batch.shape)}"
        raise UsageError(f"{problem}. {make.explain(error)}") from error
    if shape != wanted:
        raise UsageError(f"{make} gave a network that returns shape {shape}. It must be {wanted}.")
    if sum(each.numel() for each in network.parameters()) > MAX_PARAMETERS:
        raise UsageError(f"{make} gave a network past the limit of {MAX_PARAMETERS:,} parameters.")
    return network
