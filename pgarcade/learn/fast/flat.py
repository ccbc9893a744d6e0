"""All of a network's parameters in one flat vector, and their gradients in another."""

import itertools
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from pgarcade.learn.policy import Policy


def flattened(policy: Policy) -> Tensor:
    """A copy of the parameters, end to end, in the order that a checkpoint holds them."""
    pieces = [policy.as_stored(parameter).flatten() for parameter in learned_parameters(policy)]
    return torch.cat(pieces).detach()


def keep_parameters_in(policy: Policy, theta: Tensor) -> None:
    """Make each parameter a view of its stretch of `theta`."""
    for parameter, view in _views(policy, theta):
        parameter.data = view


def keep_gradients_in(policy: Policy, gradient: Tensor) -> None:
    """From now on, `backward()` adds each parameter's gradient into its stretch of `gradient`."""
    for parameter, view in _views(policy, gradient):
        parameter.grad = view


def learned_parameters(policy: Policy) -> list[nn.Parameter]:
    return list(itertools.chain.from_iterable(policy.groups()))


def _views(policy: Policy, flat: Tensor) -> Iterator[tuple[nn.Parameter, Tensor]]:
    parameters = learned_parameters(policy)
    stretches = flat.split([parameter.numel() for parameter in parameters])
    for parameter, stretch in zip(parameters, stretches, strict=True):
        stored_shape = policy.as_stored(parameter).shape
        yield parameter, policy.from_stored(stretch.view(stored_shape))
