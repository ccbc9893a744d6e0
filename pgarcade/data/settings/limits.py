"""Sizes past which a run is refused, checked before anything is allocated."""

import itertools
import math
from typing import NamedTuple

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError

MAX_BATCH_BYTES = 2 * 2**30
MAX_PARAMETERS = 10_000_000
MAX_ACTIVATIONS = 2_000_000  # numbers that one convolution unfolds from one picture
MAX_EPISODE_STEPS = 30_000  # for whatever has to wait for an episode's end
FLOAT_BYTES = 4
ROW_BYTES = 200  # what a step holds beside its observation and its action probabilities


class ConvLayer(NamedTuple):
    planes: int  # coming in
    channels: int  # going out
    kernel: int
    stride: int
    height: int  # going out
    width: int


def conv_layers(conv: str, shape: tuple[int, ...]) -> list[ConvLayer]:
    """Each layer's sizes. A picture is padded until the windows cover all of it."""
    height, width, planes = shape
    layers = []
    for text in conv.split(","):
        channels, kernel, stride = (int(number) for number in text.split(":"))
        height = max(0, math.ceil((height - kernel) / stride)) + 1
        width = max(0, math.ceil((width - kernel) / stride)) + 1
        layer = ConvLayer(
            planes=planes,
            channels=channels,
            kernel=kernel,
            stride=stride,
            height=height,
            width=width,
        )
        layers.append(layer)
        planes = channels
    return layers


def step_bytes(info: EnvInfo) -> int:
    """The memory that one step takes in a batch. A pixel, or a mask's entry, is one byte."""
    observation = math.prod(info.shape)
    if not info.sees_pixels:
        observation *= FLOAT_BYTES
    mask = len(info.actions) if info.masked else 0
    floats = len(info.actions) + 2 * len(info.bounds) + info.beside
    return observation + mask + FLOAT_BYTES * floats + ROW_BYTES


def check_limits(spec: RunSpec, info: EnvInfo) -> None:
    steps = spec.envs * spec.rollout
    if spec.batch_steps:
        steps = spec.batch_steps
    batch_bytes = steps * step_bytes(info)
    if batch_bytes > MAX_BATCH_BYTES:
        raise UsageError(
            f"A batch would take {batch_bytes / 2**30:.1f} GB, past the limit of "
            f"{MAX_BATCH_BYTES // 2**30} GB. Lower envs, rollout, batch_steps, picture_size or "
            "frame_stack."
        )
    convolutions = _convolutions(spec, info)
    if convolutions and activations(convolutions) > MAX_ACTIVATIONS:
        raise UsageError("The convolutions are too large for this picture: raise a stride.")
    count = parameters(spec, info)
    if count > MAX_PARAMETERS:
        raise UsageError(
            f"The network would have {count:,} parameters, past the limit of {MAX_PARAMETERS:,}. "
            "Lower hidden, conv, pool or picture_size."
        )


def _convolutions(spec: RunSpec, info: EnvInfo) -> list[ConvLayer]:
    if spec.conv and info.sees_pixels:
        return conv_layers(spec.conv, info.shape)
    return []


def widths(spec: RunSpec, info: EnvInfo) -> tuple[int, ...]:
    """What the dense layers take in, and then each one's units."""
    hidden = spec.hidden or ()
    if isinstance(hidden, int):
        depth = 1 if info.sees_pixels else 2  # convolutions take the place of one layer
        hidden = (hidden,) * depth

    convolutions = _convolutions(spec, info)
    if not convolutions:
        return (math.prod(info.shape), *hidden)
    last = convolutions[-1]
    sides = [last.height, last.width]
    if spec.pool:
        sides = [min(side, spec.pool) for side in sides]
    return (math.prod(sides) * last.channels, *hidden)


def parameters(spec: RunSpec, info: EnvInfo) -> int:
    """The numbers that the network learns, biases included."""
    inputs, *hidden = widths(spec, info)
    sizes = [inputs + info.beside, *hidden]
    body = sum((before + 1) * after for before, after in itertools.pairwise(sizes))
    bias = 0 if info.builtin and not info.paintable else 1  # on black, a convolution has none
    for layer in _convolutions(spec, info):
        body += (layer.planes * layer.kernel**2 + bias) * layer.channels

    outputs = len(info.actions) + 1  # the actor's, and the critic's one
    heads = (sizes[-1] + 1) * outputs + len(info.distribution.shared)
    critic_shares_body = info.sees_pixels and not spec.critic_apart
    if critic_shares_body:
        return heads + body
    return heads + 2 * body


def activations(layers: list[ConvLayer]) -> int:
    """The most numbers that any layer holds for one picture."""
    most = 0
    for layer in layers:
        window = layer.planes * layer.kernel**2
        most = max(most, layer.height * layer.width * max(window, layer.channels))
    return most
