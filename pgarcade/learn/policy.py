"""What every network does: from observations to the parameters of π(·|s), and to a value V(s)."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pgarcade.data.distributions.categorical import only_legal
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec

CHUNK_NUMBERS = 2**20  # a pass works on about this many at once, to stay in the cache


class Inputs(NamedTuple):
    """A batch of observations as tensors, by the names in envs/observations.py."""

    seen: Tensor  # pictures, or vectors of numbers
    vector: Tensor | None = None  # numbers beside each picture
    legal: Tensor | None = None  # a mask of the legal actions
    which: Tensor | None = None  # where pictures repeat: each observation's row of `seen`

    def take(self, rows: np.ndarray) -> "Inputs":
        index = _sent_to(self.seen.device, torch.from_numpy(rows))
        if self.which is not None:
            return self._replace(which=self.which[index])
        return Inputs._make(None if part is None else part.index_select(0, index) for part in self)


class Policy(nn.Module):
    """A subclass gives `features`, which the two heads read: the actor's and the critic's.

    Both heads start at zero, so an untrained policy favours no action, and V is exactly 0.
    """

    # An input is (observation − centre) × gain.
    centre: Tensor
    gain: Tensor
    chunk: int  # the observations to take in one pass
    has_costly_steps = False  # it pays to leave out of a pass the steps that add no gradient

    def __init__(self, spec: RunSpec, info: EnvInfo, actor: nn.Module, critic: nn.Module) -> None:
        super().__init__()
        self.info = info
        self.distribution = info.distribution
        self.actor = actor
        self.critic = critic
        # Parameters of π that are the same in every state, such as a Gaussian's log σ.
        self.shared: nn.Parameter | None = None
        if self.distribution.shared:
            self.shared = nn.Parameter(torch.tensor(self.distribution.shared))
        self.adapts = spec.adapt
        self.has_hidden_units = bool(spec.hidden)
        self.value_gain = spec.value_gain
        self.critic_apart = spec.critic_apart
        self.centred = not info.builtin or info.paintable  # its pictures have a background
        self.half_precision = spec.precision == "bfloat16"
        self.register_buffer("centre", torch.zeros(info.shape))

    def features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """What the actor and the critic each read."""
        raise NotImplementedError

    def critic_parts(self) -> list[nn.Module]:
        """The modules that only V depends on."""
        return [self.critic]

    def groups(self) -> list[list[nn.Parameter]]:
        """Parameters that are stepped together: all, or else the policy's and the critic's."""
        learned = [each for each in self.parameters() if each.requires_grad]
        if not self.critic_apart:
            return [learned]
        of_critic = set(nn.ModuleList(self.critic_parts()).parameters())
        policy_group = [each for each in learned if each not in of_critic]
        critic_group = [each for each in learned if each in of_critic]
        return [policy_group, critic_group]

    def calibrate(self, inputs: Inputs) -> None:
        """Fit the input's centre and gain to the first batch.

        The heads are still zero then, so no probability that the batch was played with changes.
        """
        raise NotImplementedError

    def follow(self, inputs: Inputs, earlier: int) -> None:
        """Keep a vector's centre and gain up to date. Never between acting and the update."""

    def forward(self, inputs: Inputs | Tensor) -> tuple[Tensor, Tensor]:
        """Return the parameters of π(·|s), and V(s).

        For discrete actions, those parameters are each action's log-probability.
        """
        if isinstance(inputs, Tensor):
            inputs = self._from_tensor(inputs)
        for_actor, for_critic = self._features_in_float32(inputs)
        outputs = self.outputs(for_actor)
        if inputs.legal is not None:
            outputs = only_legal(outputs, inputs.legal)
        if self.shared is not None:
            outputs = torch.cat([outputs, self.shared.expand(len(outputs), -1)], dim=1)
        return self.distribution.parameters(outputs), self.value(for_critic)

    def _from_tensor(self, rows: Tensor) -> Inputs:
        """A caller's own tensor holds the observations, with any mask after each."""
        size = self.info.shape[0]
        if self.info.masked:
            return Inputs(seen=rows[:, :size], legal=rows[:, size:])
        return Inputs(seen=rows[:, :size])

    def _features_in_float32(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        if not self.half_precision:
            return self.features(inputs)
        with torch.autocast(inputs.seen.device.type, torch.bfloat16):
            for_actor, for_critic = self.features(inputs)
        return for_actor.float(), for_critic.float()

    def outputs(self, features: Tensor) -> Tensor:
        return self.actor(features)

    def value(self, features: Tensor) -> Tensor:
        """Adam moves a parameter by about lr a step, so large returns need a gain on V."""
        value = self.critic(features).squeeze(1)
        if self.value_gain != 1:
            value = value * self.value_gain
        return value

    def passes(self, observations: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        """Divide some rows of the observations among forward passes, as places in `rows`."""
        places = np.arange(len(rows))
        if len(rows) <= self.chunk:
            return [places]
        return np.array_split(places, math.ceil(len(rows) / self.chunk))

    @torch.inference_mode()
    def judge(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`forward` for acting: from arrays to arrays, with no gradient."""
        if len(observations) <= self.chunk:
            pi_parameters, values = self.forward(self.inputs(observations))
            return pi_parameters.cpu().numpy(), values.cpu().numpy()
        starts = range(0, len(observations), self.chunk)
        results = [self.judge(observations[start : start + self.chunk]) for start in starts]
        all_parameters, all_values = zip(*results, strict=True)
        return np.concatenate(all_parameters), np.concatenate(all_values)

    def reconsider(
        self, observations: np.ndarray, actions: np.ndarray, records: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Steps that were played earlier: the record and log π(a|s) that each would have now."""
        pi = self.distribution
        pi_parameters, _ = self.judge(observations)
        return pi.record(pi_parameters, actions, records), pi.log_prob(pi_parameters, actions)

    def inputs(self, observations: np.ndarray) -> Inputs:
        names = observations.dtype.names
        if not names:
            return Inputs(self.tensor(observations))
        return Inputs(**{name: self.tensor(observations[name].copy()) for name in names})

    def tensor(self, array: np.ndarray) -> Tensor:
        """On the network's device, and in its precision."""
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        return _sent_to(self.centre.device, torch.from_numpy(array))

    def precise_tensor(self, array: np.ndarray) -> Tensor:
        """On the network's device, and in float64 wherever that exists."""
        device = self.centre.device
        if device.type == "mps":
            return self.tensor(array)
        return _sent_to(device, torch.from_numpy(array.astype(np.float64)))

    def as_stored(self, weights: Tensor) -> Tensor:
        """A view in the order of its numbers in memory, and in a checkpoint."""
        return planes_last(weights)

    def from_stored(self, stored: Tensor) -> Tensor:
        """The opposite of `as_stored`."""
        return stored.permute(0, 3, 1, 2) if stored.dim() == 4 else stored

    def arrays(self) -> dict[str, np.ndarray]:
        """As a checkpoint holds them, with one row for each filter of a convolution."""
        arrays = {}
        for name, tensor in self.state_dict().items():
            stored = self.as_stored(tensor)
            if stored.dim() == 4:
                stored = stored.flatten(1)
            arrays[name] = stored.cpu().numpy().copy()
        return arrays

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        for name, tensor in self.state_dict().items():
            stored = self.as_stored(tensor)
            stored.copy_(torch.tensor(arrays[name]).view(stored.shape))


def _sent_to(device: torch.device, x: Tensor) -> Tensor:
    """CUDA can queue the copy behind the work that it has yet to do, so nothing waits for it."""
    return x.to(device, non_blocking=device.type == "cuda")


def planes_last(x: Tensor) -> Tensor:
    """Filters or feature maps from torch's order to ours. Anything else is left alone."""
    return x.permute(0, 2, 3, 1) if x.dim() == 4 else x
