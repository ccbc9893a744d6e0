"""The networks. Each maps observations to one logit for each action, and to a value V(s)."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pgarcade.learn.fast.convolution import convolve, convolve_as_product, cover
from pgarcade.settings.env_info import EnvInfo
from pgarcade.settings.limits import activations, conv_layers
from pgarcade.settings.spec import RunSpec

BRIGHTEST = 4.0  # a lit pixel's input. Most pixels are dark, so 1 would be too faint a signal
CHUNK_NUMBERS = 2**20  # a pass works on about this many at once, to stay in the cache


class Policy(nn.Module):
    """Both heads start at zero, so an untrained policy is exactly uniform and V is exactly 0."""

    centre: Tensor
    gain: Tensor
    chunk: int  # the observations to take in one pass

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        super().__init__()
        self.actor = nn.Linear(spec.hidden, len(info.actions))
        self.critic = nn.Linear(spec.hidden, 1)
        self.centred = not info.on_black
        self.half_precision = spec.precision == "bfloat16"
        self.register_buffer("centre", torch.zeros(info.shape))

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """What the actor and the critic each read."""
        raise NotImplementedError

    def calibrate(self, observations: Tensor) -> None:
        """Fit the input's centre and gain to the first batch.

        The heads are still zero then, so no probability that the batch was played with changes.
        """
        raise NotImplementedError

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """log π(·|s) and V(s)."""
        if self.half_precision:
            with torch.autocast(observations.device.type, torch.bfloat16):
                for_actor, for_critic = (each.float() for each in self.features(observations))
        else:
            for_actor, for_critic = self.features(observations)
        logits = _apply(self.actor, for_actor)
        return logits.log_softmax(dim=1), _apply(self.critic, for_critic).squeeze(1)

    @torch.inference_mode()
    def judge(self, observations: np.ndarray | Tensor) -> tuple[np.ndarray, np.ndarray]:
        """The same as arrays, with no gradient."""
        inputs = torch.as_tensor(observations, device=self.centre.device)
        if len(inputs) > self.chunk:
            parts = [self.judge(part) for part in inputs.split(self.chunk)]
            return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])
        log_probs, values = self.forward(inputs)
        return log_probs.cpu().numpy(), values.cpu().numpy()

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


class ConvPolicy(Policy):
    """Convolutions, an optional smooth pooling, then one hidden layer that both heads share."""

    waves: Tensor | None

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        super().__init__(spec, info)
        self.shapes = conv_layers(spec.conv, info.shape)
        # With no bias, the black of a built-in game stays silent and only its sprites speak.
        self.convs = nn.ModuleList(
            nn.Linear(layer.kernel**2 * layer.planes, layer.channels, bias=self.centred)
            for layer in self.shapes
        )
        last = self.shapes[-1]
        waves = _waves(last.height, last.width, spec.pool) if spec.pool else None
        self.register_buffer("waves", waves, persistent=False)
        places = last.height * last.width if waves is None else len(waves)
        self.hidden = nn.Linear(places * last.channels, spec.hidden)
        self.register_buffer("gain", torch.tensor(BRIGHTEST / 255))
        self.chunk = max(1, CHUNK_NUMBERS // activations(self.shapes))

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        x = observations - self.centre if self.centred else observations
        for depth, (conv, shape) in enumerate(zip(self.convs, self.shapes, strict=True)):
            assert isinstance(conv, nn.Linear)
            # Scaling the first filters is scaling the picture, at a fraction of the work.
            filters = conv.weight if depth else self.gain * conv.weight
            way = convolve_as_product if x.is_cpu and not depth else convolve
            x = way(cover(x, shape), filters, conv.bias, shape)
        if self.waves is not None:
            x = self.waves @ x.flatten(1, 2)
        hidden = _apply(self.hidden, x.reshape(len(observations), -1)).relu_()
        return hidden, hidden

    def calibrate(self, observations: Tensor) -> None:
        if not self.centred:
            return  # the built-in games are drawn on black
        sample = observations[:: len(observations) // 256 + 1].float().cpu()
        background = sample.median(dim=0).values
        change = (sample - background).square()
        self.centre.copy_(background)
        if change.any():
            # Between the spread of all pixels and of the moving ones: small sprites stand out.
            spread = (change.mean() * change[change > 0].mean()) ** 0.25
            self.gain.fill_(1 / max(float(spread), 16))


class StatePolicy(Policy):
    """Two small networks. With so few inputs, sharing one lets the critic drown the actor."""

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        super().__init__(spec, info)
        self.towers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(info.shape[0], spec.hidden),
                nn.Tanh(),
                nn.Linear(spec.hidden, spec.hidden),
                nn.Tanh(),
            )
            for _ in ("actor", "critic")
        )
        self.register_buffer("gain", torch.ones(info.shape))
        self.chunk = max(1, CHUNK_NUMBERS // max(info.shape[0], spec.hidden))

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        x = (observations - self.centre) * self.gain
        return self.towers[0](x), self.towers[1](x)

    def calibrate(self, observations: Tensor) -> None:
        # Only shrink: a feature that barely moves in random play may matter much later.
        self.centre.copy_(observations.mean(dim=0))
        self.gain.copy_(1 / observations.std(dim=0, correction=0).clamp(min=1))


def build_policy(spec: RunSpec, info: EnvInfo, device: torch.device) -> Policy:
    policy = StatePolicy(spec, info) if not info.sees_pixels else ConvPolicy(spec, info)
    generator = torch.Generator().manual_seed(spec.seed)
    for layer in policy.modules():
        if isinstance(layer, nn.Linear):
            is_head = layer is policy.actor or layer is policy.critic
            spread = 0 if is_head else math.sqrt(2 / layer.in_features)
            nn.init.normal_(layer.weight, std=spread, generator=generator)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
    if device.type != "cpu":
        policy.chunk *= 256  # an accelerator wants few, large passes
    return policy.to(device)


def sample_actions(log_probs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """a ~ π(·|s): the largest log-probability after Gumbel noise is an exact sample."""
    return (log_probs + rng.gumbel(size=log_probs.shape)).argmax(axis=1)


def greedy_actions(log_probs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return log_probs.argmax(axis=1)


def _apply(layer: nn.Linear, x: Tensor) -> Tensor:
    return functional.linear(x, layer.weight, layer.bias)


def _waves(rows: int, columns: int, count: int) -> Tensor:
    """The slowest cosines across and down a feature map, one in each row.

    Summed against them, a one-pixel ball becomes something like its coordinates, so what is
    learned with the ball in one place carries over to the places around it.
    """

    def cosines(size: int) -> Tensor:
        phases = torch.outer(torch.arange(min(count, size)), (torch.arange(size) + 0.5) / size)
        return functional.normalize(torch.cos(math.pi * phases), dim=1)

    return torch.kron(cosines(rows), cosines(columns))
