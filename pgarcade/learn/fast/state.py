"""StatePolicy again, acting in NumPy on the same memory. It still learns in torch.

Its layers are so small that torch spends longer on each call than on the arithmetic.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from pgarcade.learn.networks import StatePolicy
from pgarcade.learn.preprocessing import FARTHEST

MOST_PRODUCTS = 2**17  # past this, NumPy's library starts threads, and torch is the faster


class _Layer(NamedTuple):
    weight: np.ndarray
    bias: np.ndarray


class _Arrays(NamedTuple):
    """NumPy views of the network's tensors. An update changes them in place."""

    address: int  # of the memory that they view
    centre: np.ndarray
    gain: np.ndarray
    shared: np.ndarray | None
    actor_tower: list[_Layer]
    critic_tower: list[_Layer]
    actor: _Layer
    critic: _Layer
    largest_layer: int


class FastStatePolicy(StatePolicy):
    _cached_arrays: _Arrays | None = None

    def judge(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        arrays = self._arrays()
        has_mask = observations.dtype != np.float32
        if has_mask or len(observations) * arrays.largest_layer > MOST_PRODUCTS:
            return super().judge(observations)

        x = (observations - arrays.centre) * arrays.gain
        if self.adapts:
            x = np.minimum(np.maximum(x, -FARTHEST), FARTHEST)

        outputs = _through(arrays.actor_tower, x) @ arrays.actor.weight.T + arrays.actor.bias
        if arrays.shared is not None:
            outputs = np.hstack([outputs, np.tile(arrays.shared, (len(x), 1))])
        pi_parameters = self.distribution.parameters(torch.from_numpy(outputs)).numpy()

        values = arrays.critic.bias.repeat(len(x))
        if arrays.critic.weight.any():  # it stays 0 under a recipe with no critic
            values = values + _through(arrays.critic_tower, x) @ arrays.critic.weight[0]
        values *= self.value_gain
        return pi_parameters, values

    def _arrays(self) -> _Arrays:
        """Made again only if the parameters have moved, as for a copy or a new optimiser."""
        address = self.actor.weight.data_ptr()  # type: ignore[operator]
        if self._cached_arrays and self._cached_arrays.address == address:
            return self._cached_arrays
        actor_tower, critic_tower = map(_layers, self.towers)
        self._cached_arrays = _Arrays(
            address=address,
            centre=self.centre.numpy(),
            gain=self.gain.numpy(),
            shared=None if self.shared is None else self.shared.detach().numpy(),
            actor_tower=actor_tower,
            critic_tower=critic_tower,
            actor=_layers(self.actor)[0],
            critic=_layers(self.critic)[0],
            largest_layer=max(layer.weight.size for layer in actor_tower),
        )
        return self._cached_arrays


def _layers(module: nn.Module) -> list[_Layer]:
    linear = [each for each in module.modules() if isinstance(each, nn.Linear)]
    return [_Layer(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in linear]


def _through(tower: list[_Layer], x: np.ndarray) -> np.ndarray:
    for layer in tower:
        x = np.tanh(x @ layer.weight.T + layer.bias)
    return x
