"""StatePolicy again, acting in NumPy on the same memory. It still learns in torch.

Its layers are so small that torch spends longer on each call than on the arithmetic.
"""

import numpy as np
import torch

from pgarcade.learn.networks import StatePolicy
from pgarcade.learn.preprocessing import FARTHEST

MOST_PRODUCTS = 2**17  # past this, NumPy's library starts threads, and torch is the faster


def _through(x: np.ndarray, parameters: list[np.ndarray]) -> np.ndarray:
    """Layers of tanh. Their parameters are a weight, a bias, a weight, and so on."""
    for weight, bias in zip(parameters[::2], parameters[1::2], strict=True):
        x = np.tanh(x @ weight.T + bias)
    return x


class FastStatePolicy(StatePolicy):
    _views: tuple[int, list[list[np.ndarray]]] = (0, [])  # and where the parameters were then

    def judge(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (centre, gain, *shared), for_actor, for_critic, actor, critic = self._arrays()
        products = len(observations) * max(each.size for each in for_actor)
        if observations.dtype != np.float32 or products > MOST_PRODUCTS:  # or has a mask
            return super().judge(observations)
        x = (observations - centre) * gain
        x = np.minimum(np.maximum(x, -FARTHEST), FARTHEST) if self.adapts else x
        outputs = _through(x, for_actor) @ actor[0].T + actor[1]
        if shared:
            outputs = np.hstack([outputs, np.tile(shared, (len(x), 1))])
        values = critic[1].repeat(len(x))
        if critic[0].any():  # it stays 0 under a recipe with no critic
            values = values + _through(x, for_critic) @ critic[0][0]
        values *= self.value_gain
        return self.distribution.parameters(torch.from_numpy(outputs)).numpy(), values

    def _arrays(self) -> list[list[np.ndarray]]:
        """An update changes them in place. Only a copy, or a new optimiser, moves them."""
        if self._views[0] != (place := self.actor.weight.data_ptr()):  # type: ignore[operator]
            own = [self.centre, self.gain, *([] if self.shared is None else [self.shared])]
            parts = (each.parameters() for each in (*self.towers, self.actor, self.critic))
            self._views = place, [[x.detach().numpy() for x in part] for part in (own, *parts)]
        return self._views[1]
