"""The networks. Each maps observations to the parameters of π(·|s), and to a value V(s)."""

import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pgarcade.data.distributions.masked import only_legal
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import ConvLayer, activations, conv_layers, widths
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn import units

BRIGHTEST = 4.0  # a lit pixel's input. Most pixels are dark, so 1 would be too faint a signal
CHUNK_NUMBERS = 2**20  # a pass works on about this many at once, to stay in the cache


class Policy(nn.Module):
    """Both heads start at zero, so an untrained policy is exactly uniform and V is exactly 0."""

    centre: Tensor
    gain: Tensor
    chunk: int  # the observations to take in one pass

    def __init__(self, spec: RunSpec, info: EnvInfo, actor: nn.Module, critic: nn.Module) -> None:
        super().__init__()
        self.info, self.distribution, self.adapts = info, info.distribution, spec.adapt
        self.actor, self.critic = actor, critic
        shared = self.distribution.shared
        self.shared = nn.Parameter(torch.tensor(shared)) if shared else None  # a Gaussian's log σ
        self.has_hidden_units = bool(spec.hidden)
        self.value_gain, self.critic_apart = spec.value_gain, spec.critic_apart
        self.centred = not info.on_black
        self.half_precision = spec.precision == "bfloat16"
        self.register_buffer("centre", torch.zeros(info.shape))

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """What the actor and the critic each read."""
        raise NotImplementedError

    def critic_parts(self) -> list[nn.Module]:
        """The modules that only V depends on."""
        return [self.critic]

    def groups(self) -> list[list[nn.Parameter]]:
        """The weights that are stepped together: all, or else the policy's and the critic's."""
        learned = [each for each in self.parameters() if each.requires_grad]
        if not self.critic_apart:
            return [learned]
        judging = set(nn.ModuleList(self.critic_parts()).parameters())
        return [[p for p in learned if (p in judging) == side] for side in (False, True)]

    def calibrate(self, observations: Tensor) -> None:
        """Fit the input's centre and gain to the first batch.

        The heads are still zero then, so no probability that the batch was played with changes.
        """
        raise NotImplementedError

    def follow(self, observations: Tensor, earlier: int) -> None:
        """Keep a vector's centre and gain up to date. Never between acting and the update."""

    def seen(self, observations: Tensor) -> Tensor:
        """The picture or the state, without its extras (envs/observations.py)."""
        return observations[:, : self.info.shape[0]] if self.info.extras else observations

    def extras(self, observations: Tensor) -> Tensor:
        tail = observations[:, self.info.shape[0] :].flatten(1)
        size = self.info.extras * 4 // tail.element_size()
        return tail[:, :size].clone(memory_format=torch.contiguous_format).view(torch.float32)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The parameters of π(·|s), and V(s)."""
        if self.half_precision:
            with torch.autocast(observations.device.type, torch.bfloat16):
                for_actor, for_critic = (each.float() for each in self.features(observations))
        else:
            for_actor, for_critic = self.features(observations)
        outputs = self.outputs(for_actor)
        if self.info.masked:
            outputs = only_legal(outputs, self.extras(observations)[:, self.info.beside :])
        if self.shared is not None:
            outputs = torch.cat([outputs, self.shared.expand(len(outputs), -1)], dim=1)
        return self.distribution.parameters(outputs), self.value(for_critic)

    def outputs(self, features: Tensor) -> Tensor:
        return self.actor(features)

    def value(self, features: Tensor) -> Tensor:
        """Adam moves a weight by about lr a step, so V needs a gain to reach large returns soon."""
        value = self.critic(features).squeeze(1)
        return value if self.value_gain == 1 else value * self.value_gain

    @torch.inference_mode()
    def judge(self, observations: np.ndarray | Tensor) -> tuple[np.ndarray, np.ndarray]:
        """The same as arrays, with no gradient."""
        inputs = torch.as_tensor(observations, device=self.centre.device)
        if len(inputs) > self.chunk:
            parts = [self.judge(part) for part in inputs.split(self.chunk)]
            return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])
        parameters, values = self.forward(inputs)
        return parameters.cpu().numpy(), values.cpu().numpy()

    def tensor(self, array: np.ndarray) -> Tensor:
        """On the network's device, and in its precision."""
        single = array.astype(np.float32) if array.dtype == np.float64 else array
        return torch.from_numpy(single).to(self.centre.device)

    def as_stored(self, weights: Tensor) -> Tensor:
        """A view in the order of its numbers in memory, and in a checkpoint."""
        return planes_last(weights)

    def arrays(self) -> dict[str, np.ndarray]:
        """As a checkpoint holds them, with one row for each filter of a convolution."""
        return {
            name: (self.as_stored(x).flatten(1) if x.dim() == 4 else x).cpu().numpy().copy()
            for name, x in self.state_dict().items()
        }

    def load_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        for name, x in self.state_dict().items():
            self.as_stored(x).copy_(torch.tensor(arrays[name]).view(self.as_stored(x).shape))


class ConvPolicy(Policy):
    """Convolutions, an optional smooth pooling, then hidden layers that both heads share.

    Pictures and feature maps are [picture, row, column, plane].
    """

    convs: Any  # a list of Conv2d
    waves: Tensor | None
    motion: Tensor | None  # mixes a pixel's planes, so that older frames become differences
    beside_centre: Tensor
    beside_gain: Tensor

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        sizes = widths(spec, info)
        super().__init__(spec, info, *_heads(sizes, info))
        self.shapes = conv_layers(spec.conv, info.shape) if spec.conv else []
        # With no bias, the black of a built-in game stays silent and only its sprites speak.
        self.convs = nn.ModuleList(
            nn.Conv2d(layer.planes, layer.channels, layer.kernel, layer.stride, bias=self.centred)
            for layer in self.shapes
        )
        waves = _waves(self.shapes[-1], spec.pool) if spec.conv and spec.pool else None
        self.register_buffer("waves", waves, persistent=False)
        self.hidden = nn.Linear(sizes[0], sizes[1]) if spec.hidden else None
        self.deeper = _dense(sizes[1:], nn.ReLU)
        self.register_buffer("gain", torch.tensor(BRIGHTEST / 255))
        moves = spec.motion and info.frames > 1
        self.register_buffer("motion", torch.eye(info.shape[-1]) if moves else None)
        if info.beside:
            self.beside = nn.Linear(info.beside, sizes[1], bias=False) if spec.hidden else None
            self.register_buffer("beside_centre", torch.zeros(info.beside))
            self.register_buffer("beside_gain", torch.ones(info.beside))
        self.chunk = max(
            1, CHUNK_NUMBERS // (activations(self.shapes) if spec.conv else max(sizes))
        )
        self.twin: ConvPolicy | None = None  # the same layers again, for a critic that is apart
        if spec.critic_apart:
            self.twin = type(self)(replace(spec, critic_lr=0, critic_steps=0), info)
            del self.twin.actor, self.twin.critic, self.twin.shared

    def critic_parts(self) -> list[nn.Module]:
        return [self.critic, *filter(None, [self.twin])]

    def convolve(self, x: Tensor, depth: int) -> Tensor:
        planes_first = cover(x, self.shapes[depth]).permute(0, 3, 1, 2)
        return planes_last(self.convs[depth](planes_first).relu_())

    def pixels(self, observations: Tensor) -> Tensor:
        x = (self.seen(observations) - self.centre) * self.gain
        return x if self.motion is None else x @ self.motion.T

    def first_maps(self, observations: Tensor) -> Tensor:
        return self.convolve(self.pixels(observations), 0)

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        x = self.first_maps(observations) if self.shapes else self.pixels(observations)
        for depth in range(1, len(self.shapes)):
            x = self.convolve(x, depth)
        if self.waves is not None:
            x = self.waves @ x.flatten(1, 2)
        x = x.flatten(1) if self.hidden is None else self.hidden(x.flatten(1))
        if self.info.beside:
            vector = self.extras(observations)[:, : self.info.beside]
            vector = units.standardised(vector, self.beside_centre, self.beside_gain)
            x = torch.cat([x, vector], dim=1) if self.beside is None else x + self.beside(vector)
        if self.hidden is not None:
            x = self.deeper(x.relu_())
        return x, self.twin.features(observations)[0] if self.twin else x

    def follow(self, observations: Tensor, earlier: int) -> None:
        if self.info.beside:
            vector = self.extras(observations)[:, : self.info.beside]
            units.follow(self.beside_centre, self.beside_gain, vector, earlier)
        if self.twin:
            self.twin.follow(observations, earlier)

    def calibrate(self, observations: Tensor) -> None:
        if not self.centred:
            return  # the built-in games are drawn on black
        if self.twin:
            self.twin.calibrate(observations)
        self.follow(observations, 0)
        sample = self.seen(observations)[:: len(observations) // 256 + 1].float().cpu()
        background = sample.median(dim=0).values
        change = sample - background
        self.centre.copy_(background)
        if not change.any():
            return
        # A picture that is dim all over is brightened, if it is not to be taken at its word.
        dim = self.adapts and self.info.outside_code
        least = min(16, float(change.abs().max()) / 8) if dim else 16
        self.gain.fill_(1 / max(_spread(change), least))
        if self.motion is not None:
            self.motion.copy_(_differences(change, self.info.frames))


class StatePolicy(Policy):
    """Two small networks. With so few inputs, sharing one lets the critic drown the actor."""

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        sizes = widths(spec, info)
        super().__init__(spec, info, *_heads(sizes, info))
        self.towers = nn.ModuleList(_dense(sizes, nn.Tanh) for _ in ("actor", "critic"))
        self.register_buffer("gain", torch.ones(info.shape))
        self.chunk = max(1, CHUNK_NUMBERS // max(sizes))

    def critic_parts(self) -> list[nn.Module]:
        return [self.critic, self.towers[1]]

    def features(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        state = self.seen(observations)
        if self.adapts:
            x = units.standardised(state, self.centre, self.gain)
        else:
            x = (state - self.centre) * self.gain
        return self.towers[0](x), self.towers[1](x)

    def follow(self, observations: Tensor, earlier: int) -> None:
        if self.adapts:
            units.follow(self.centre, self.gain, self.seen(observations), earlier)

    def calibrate(self, observations: Tensor) -> None:
        if self.adapts:
            self.follow(observations, 0)
            return
        # Only shrink: a feature that barely moves in random play may matter much later.
        self.centre.copy_(observations.mean(dim=0))
        self.gain.copy_(1 / observations.std(dim=0, correction=0).clamp(min=1))


def _heads(sizes: tuple[int, ...], info: EnvInfo) -> tuple[nn.Module, nn.Module]:
    width = sizes[-1] if len(sizes) > 1 else sizes[0] + info.beside
    return nn.Linear(width, info.distribution.outputs), nn.Linear(width, 1)


def _dense(sizes: tuple[int, ...], bend: type[nn.Module]) -> nn.Sequential:
    pairs = itertools.pairwise(sizes)
    return nn.Sequential(*(layer for pair in pairs for layer in (nn.Linear(*pair), bend())))


def planes_last(x: Tensor) -> Tensor:
    """Filters or feature maps from torch's order to ours. Anything else is left alone."""
    return x.permute(0, 2, 3, 1) if x.dim() == 4 else x


def cover(x: Tensor, layer: ConvLayer) -> Tensor:
    """Pad a picture, if need be, so that no edge falls outside the last window."""
    below = (layer.height - 1) * layer.stride + layer.kernel - x.shape[1]
    beside = (layer.width - 1) * layer.stride + layer.kernel - x.shape[2]
    return functional.pad(x, (0, 0, 0, beside, 0, below)) if below or beside else x


def _spread(change: Tensor) -> float:
    """Between the spread of all pixels and of the moving ones, so that small sprites stand out."""
    squares = change.square()
    return float((squares.mean() * squares[squares > 0].mean()) ** 0.25)


def _differences(pictures: Tensor, frames: int) -> Tensor:
    """The mix of planes that keeps the newest frame, and takes each other from the one after it.

    A pole that tilts by a tenth of a pixel is lost in two frames, and plain in their difference,
    once that is made as bright as the picture.
    """
    planes = pictures.shape[-1] // frames
    same = torch.eye(pictures.shape[-1])
    steps = same[planes:] - same[:-planes]
    moved = pictures @ steps.T
    boost = min(max(_spread(pictures) / _spread(moved), 0.5), 16) if moved.any() else 1
    return torch.cat([boost * steps, same[-planes:]])


def _waves(layer: ConvLayer, count: int) -> Tensor:
    """The slowest cosines across and down a feature map, one in each row.

    Summed against them, a one-pixel ball becomes something like its coordinates, so what is
    learned with the ball in one place carries over to the places around it.
    """

    def cosines(size: int) -> Tensor:
        phases = torch.outer(torch.arange(min(count, size)), (torch.arange(size) + 0.5) / size)
        return functional.normalize(torch.cos(math.pi * phases), dim=1)

    return torch.kron(cosines(layer.height), cosines(layer.width))
