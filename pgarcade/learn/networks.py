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

    Pictures and feature maps are [picture, row, column, plane], where a plane is a channel. Some
    environments also give a vector of numbers beside the picture.
    """

    convs: Any  # a list of Conv2d
    waves: Tensor | None
    motion: Tensor | None  # a matrix that turns older stacked frames into frame differences
    beside_centre: Tensor
    beside_gain: Tensor

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        sizes = widths(spec, info)
        actor, critic = _heads(sizes, info)
        super().__init__(spec, info, actor, critic)

        self.shapes = conv_layers(spec.conv, info.shape) if spec.conv else []
        # Built-in games use no bias, so that their black background gives activations of 0.
        self.convs = nn.ModuleList(
            nn.Conv2d(layer.planes, layer.channels, layer.kernel, layer.stride, bias=self.centred)
            for layer in self.shapes
        )
        waves = None
        if self.shapes and spec.pool:
            waves = _waves(self.shapes[-1], spec.pool)
        self.register_buffer("waves", waves, persistent=False)

        self.hidden = nn.Linear(sizes[0], sizes[1]) if spec.hidden else None
        self.deeper = _dense(sizes[1:], nn.ReLU)

        self.register_buffer("gain", torch.tensor(BRIGHTEST / 255))
        motion = None
        if spec.motion and info.frames > 1:
            motion = torch.eye(info.shape[-1])
        self.register_buffer("motion", motion)

        if info.beside:
            self.beside = nn.Linear(info.beside, sizes[1], bias=False) if spec.hidden else None
            self.register_buffer("beside_centre", torch.zeros(info.beside))
            self.register_buffer("beside_gain", torch.ones(info.beside))

        widest = activations(self.shapes) if self.shapes else max(sizes)
        self.chunk = max(1, CHUNK_NUMBERS // widest)

        self.twin: ConvPolicy | None = None  # a separate critic's own copy of these layers
        if spec.critic_apart:
            self.twin = type(self)(replace(spec, critic_lr=0, critic_steps=0), info)
            del self.twin.actor, self.twin.critic, self.twin.shared

    def features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        features = self.body(inputs)
        if self.twin:
            return features, self.twin.body(inputs)
        return features, features

    def body(self, inputs: Inputs) -> Tensor:
        x = self._maps(inputs.seen).flatten(1)
        if self.hidden is None:  # a linear policy
            if inputs.vector is not None:
                x = torch.cat([x, self._standardised(inputs.vector)], dim=1)
            return x
        x = self.hidden(x)
        if inputs.vector is not None and self.beside is not None:
            x = x + self.beside(self._standardised(inputs.vector))
        return self.deeper(x.relu_())

    def _maps(self, pictures: Tensor) -> Tensor:
        """The last convolution's feature maps, pooled if that is on."""
        if not self.shapes:
            return self.pixels(pictures)
        x = self.first_maps(pictures)
        for depth in range(1, len(self.shapes)):
            x = self.convolve(x, depth)
        if self.waves is not None:
            x = self.waves @ x.flatten(1, 2)
        return x

    def first_maps(self, pictures: Tensor) -> Tensor:
        return self.convolve(self.pixels(pictures), depth=0)

    def pixels(self, pictures: Tensor) -> Tensor:
        """From bytes to numbers near 1."""
        x = (pictures - self.centre) * self.gain
        if self.motion is not None:
            x = x @ self.motion.T
        return x

    def convolve(self, x: Tensor, depth: int) -> Tensor:
        planes_first = cover(x, self.shapes[depth]).permute(0, 3, 1, 2)
        maps = self.convs[depth](planes_first).relu_()
        return planes_last(maps)

    def _standardised(self, vector: Tensor) -> Tensor:
        return preprocessing.standardised(vector, self.beside_centre, self.beside_gain)

    def critic_parts(self) -> list[nn.Module]:
        if self.twin:
            return [self.critic, self.twin]
        return [self.critic]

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
        self.follow(inputs, earlier=0)
        brightens = self.adapts and self.info.outside_code
        fit = preprocessing.fit_picture(inputs.seen, brightens, self.info.frames)
        self.centre.copy_(fit.background)
        if fit.gain:
            self.gain.fill_(fit.gain)
        if self.motion is not None:
            self.motion.copy_(fit.motion)


class StatePolicy(Policy):
    """Actor and critic get a tower of layers each. In a shared one, the critic would dominate."""

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        sizes = widths(spec, info)
        actor, critic = _heads(sizes, info)
        super().__init__(spec, info, actor, critic)
        actor_tower = _dense(sizes, nn.Tanh)
        critic_tower = _dense(sizes, nn.Tanh)
        self.towers = nn.ModuleList([actor_tower, critic_tower])
        self.register_buffer("gain", torch.ones(info.shape))
        self.chunk = max(1, CHUNK_NUMBERS // max(sizes))

    def features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        if self.adapts:
            x = preprocessing.standardised(inputs.seen, self.centre, self.gain)
        else:
            x = (inputs.seen - self.centre) * self.gain
        actor_tower, critic_tower = self.towers
        return actor_tower(x), critic_tower(x)

    def critic_parts(self) -> list[nn.Module]:
        _, critic_tower = self.towers
        return [self.critic, critic_tower]

    def follow(self, inputs: Inputs, earlier: int) -> None:
        if self.adapts:
            preprocessing.follow(self.centre, self.gain, inputs.seen, earlier)

    def calibrate(self, inputs: Inputs) -> None:
        if self.adapts:
            self.follow(inputs, earlier=0)
            return
        # Never scale a feature up: one that barely varies in random play may vary widely later.
        spread = inputs.seen.std(dim=0, correction=0).clamp(min=1)
        self.centre.copy_(inputs.seen.mean(dim=0))
        self.gain.copy_(1 / spread)


def _heads(sizes: tuple[int, ...], info: EnvInfo) -> tuple[nn.Module, nn.Module]:
    """The actor's output layer, and the critic's."""
    width = sizes[-1]
    has_hidden_layer = len(sizes) > 1
    if not has_hidden_layer:  # so the heads read any numbers beside the picture themselves
        width += info.beside
    return nn.Linear(width, info.distribution.outputs), nn.Linear(width, 1)


def _dense(sizes: tuple[int, ...], activation: type[nn.Module]) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs, outputs in itertools.pairwise(sizes):
        layers.append(nn.Linear(inputs, outputs))
        layers.append(activation())
    return layers


def cover(x: Tensor, layer: ConvLayer) -> Tensor:
    """Pad a picture, if need be, so that the convolution reaches its bottom and right edges."""
    _, height, width, _ = x.shape
    below = (layer.height - 1) * layer.stride + layer.kernel - height
    beside = (layer.width - 1) * layer.stride + layer.kernel - width
    if not (below or beside):
        return x
    return functional.pad(x, (0, 0, 0, beside, 0, below))


def _waves(layer: ConvLayer, count: int) -> Tensor:
    """Return the lowest-frequency 2-D cosines over a feature map, one flattened into each row.

    A map's dot products with them change smoothly as a one-pixel ball moves, as its coordinates
    do. So what is learned with the ball in one place carries over to the places around it.
    """

    def cosines(size: int) -> Tensor:
        frequencies = torch.arange(min(count, size))
        places = (torch.arange(size) + 0.5) / size
        phases = torch.outer(frequencies, places)
        return functional.normalize(torch.cos(math.pi * phases), dim=1)

    return torch.kron(cosines(layer.height), cosines(layer.width))
