"""The two networks: convolutions for a picture, and dense layers for a vector of numbers."""

import itertools
import math
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import ConvLayer, activations, conv_layers, widths
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn import preprocessing
from pgarcade.learn.policy import CHUNK_NUMBERS, Inputs, Policy, planes_last

BRIGHTEST = 4.0  # the input for a pixel of 255. Most pixels are dark, so 1 would be too faint


class ConvPolicy(Policy):
    """Convolutions, optional pooling (see `_waves`), then hidden layers for actor and critic.

    Pictures and feature maps are [picture, row, column, plane], where a plane is a channel.
    """

    convs: Any  # a list of Conv2d
    waves: Tensor | None
    motion: Tensor | None  # a matrix that turns older stacked frames into frame differences
    beside_centre: Tensor
    beside_gain: Tensor

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        sizes = widths(spec, info)
        super().__init__(spec, info, *_heads(sizes, info))
        self.shapes = conv_layers(spec.conv, info.shape) if spec.conv else []
        # Built-in games use no bias, so that their black background gives activations of 0.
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
        widest = activations(self.shapes) if spec.conv else max(sizes)
        self.chunk = max(1, CHUNK_NUMBERS // widest)
        self.twin: ConvPolicy | None = None  # a separate critic's own copy of these layers
        if spec.critic_apart:
            self.twin = type(self)(replace(spec, critic_lr=0, critic_steps=0), info)
            del self.twin.actor, self.twin.critic, self.twin.shared

    def critic_parts(self) -> list[nn.Module]:
        return [self.critic, *filter(None, [self.twin])]

    def convolve(self, x: Tensor, depth: int) -> Tensor:
        planes_first = cover(x, self.shapes[depth]).permute(0, 3, 1, 2)
        return planes_last(self.convs[depth](planes_first).relu_())

    def pixels(self, pictures: Tensor) -> Tensor:
        x = (pictures - self.centre) * self.gain
        return x if self.motion is None else x @ self.motion.T

    def first_maps(self, pictures: Tensor) -> Tensor:
        return self.convolve(self.pixels(pictures), 0)

    def features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        x = self.first_maps(inputs.seen) if self.shapes else self.pixels(inputs.seen)
        for depth in range(1, len(self.shapes)):
            x = self.convolve(x, depth)
        if self.waves is not None:
            x = self.waves @ x.flatten(1, 2)
        x = x.flatten(1) if self.hidden is None else self.hidden(x.flatten(1))
        if inputs.vector is not None:
            vector = preprocessing.standardised(inputs.vector, self.beside_centre, self.beside_gain)
            x = torch.cat([x, vector], dim=1) if self.beside is None else x + self.beside(vector)
        if self.hidden is not None:
            x = self.deeper(x.relu_())
        return x, self.twin.features(inputs)[0] if self.twin else x

    def follow(self, inputs: Inputs, earlier: int) -> None:
        if inputs.vector is not None:
            preprocessing.follow(self.beside_centre, self.beside_gain, inputs.vector, earlier)
        if self.twin:
            self.twin.follow(inputs, earlier)

    def calibrate(self, inputs: Inputs) -> None:
        if not self.centred:
            return  # the built-in games are drawn on black
        if self.twin:
            self.twin.calibrate(inputs)
        self.follow(inputs, 0)
        brightens = self.adapts and self.info.outside_code
        centre, gain, motion = preprocessing.fit_picture(inputs.seen, brightens, self.info.frames)
        self.centre.copy_(centre)
        if gain:
            self.gain.fill_(gain)
        if self.motion is not None:
            self.motion.copy_(motion)


class StatePolicy(Policy):
    """Actor and critic get a network each. If shared, the critic's gradient would dominate."""

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        sizes = widths(spec, info)
        super().__init__(spec, info, *_heads(sizes, info))
        self.towers = nn.ModuleList(_dense(sizes, nn.Tanh) for _ in ("actor", "critic"))
        self.register_buffer("gain", torch.ones(info.shape))
        self.chunk = max(1, CHUNK_NUMBERS // max(sizes))

    def critic_parts(self) -> list[nn.Module]:
        return [self.critic, self.towers[1]]

    def features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        if self.adapts:
            x = preprocessing.standardised(inputs.seen, self.centre, self.gain)
        else:
            x = (inputs.seen - self.centre) * self.gain
        return self.towers[0](x), self.towers[1](x)

    def follow(self, inputs: Inputs, earlier: int) -> None:
        if self.adapts:
            preprocessing.follow(self.centre, self.gain, inputs.seen, earlier)

    def calibrate(self, inputs: Inputs) -> None:
        if self.adapts:
            self.follow(inputs, 0)
            return
        # Never scale a feature up: one that barely varies in random play may vary widely later.
        self.centre.copy_(inputs.seen.mean(dim=0))
        self.gain.copy_(1 / inputs.seen.std(dim=0, correction=0).clamp(min=1))


def _heads(sizes: tuple[int, ...], info: EnvInfo) -> tuple[nn.Module, nn.Module]:
    width = sizes[-1] if len(sizes) > 1 else sizes[0] + info.beside
    return nn.Linear(width, info.distribution.outputs), nn.Linear(width, 1)


def _dense(sizes: tuple[int, ...], bend: type[nn.Module]) -> nn.Sequential:
    pairs = itertools.pairwise(sizes)
    return nn.Sequential(*(layer for pair in pairs for layer in (nn.Linear(*pair), bend())))


def cover(x: Tensor, layer: ConvLayer) -> Tensor:
    """Pad a picture, if need be, so that the convolution reaches its bottom and right edges."""
    below = (layer.height - 1) * layer.stride + layer.kernel - x.shape[1]
    beside = (layer.width - 1) * layer.stride + layer.kernel - x.shape[2]
    return functional.pad(x, (0, 0, 0, beside, 0, below)) if below or beside else x


def _waves(layer: ConvLayer, count: int) -> Tensor:
    """Return the lowest-frequency 2-D cosines over a feature map, one flattened into each row.

    A map's dot products with them change smoothly as a one-pixel ball moves, as its coordinates
    do. So what is learned with the ball in one place carries over to the places around it.
    """

    def cosines(size: int) -> Tensor:
        phases = torch.outer(torch.arange(min(count, size)), (torch.arange(size) + 0.5) / size)
        return functional.normalize(torch.cos(math.pi * phases), dim=1)

    return torch.kron(cosines(layer.height), cosines(layer.width))
