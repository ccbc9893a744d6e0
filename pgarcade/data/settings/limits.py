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
        channels, kernel, stride = map(int, text.split(":"))
        height = max(0, math.ceil((height - kernel) / stride)) + 1
        width = max(0, math.ceil((width - kernel) / stride)) + 1
        layers.append(ConvLayer(planes, channels, kernel, stride, height, width))
        planes = channels
    return layers


def step_bytes(info: EnvInfo) -> int:
    observation = math.prod(info.shape) * (1 if info.sees_pixels else 4)
    mask = len(info.actions) if info.masked else 0
    numbers = len(info.actions) + 2 * len(info.bounds) + info.beside
    return observation + mask + 4 * numbers + ROW_BYTES


def check_limits(spec: RunSpec, info: EnvInfo) -> None:
    batch_bytes = (spec.batch_steps or spec.envs * spec.rollout) * step_bytes(info)
    if batch_bytes > MAX_BATCH_BYTES:
        raise UsageError(
            f"A batch would take {batch_bytes / 2**30:.1f} GB, past the limit of "
            f"{MAX_BATCH_BYTES // 2**30} GB. Lower envs, rollout, batch_steps, picture_size or "
            "frame_stack."
        )
    if spec.conv and activations(conv_layers(spec.conv, info.shape)) > MAX_ACTIVATIONS:
        raise UsageError("The convolutions are too large for this picture: raise a stride.")
    if (weights := parameters(spec, info)) > MAX_PARAMETERS:
        raise UsageError(
            f"The network would have {weights:,} parameters, past the limit of {MAX_PARAMETERS:,}. "
            "Lower hidden, conv, pool or picture_size."
        )


def widths(spec: RunSpec, info: EnvInfo) -> tuple[int, ...]:
    """What the dense layers take in, and then each one's units."""
    hidden = spec.hidden or ()
    if isinstance(hidden, int):  # convolutions take the place of one layer
        hidden = (hidden,) * (1 if info.sees_pixels else 2)
    if not (spec.conv and info.sees_pixels):
        return (math.prod(info.shape), *hidden)
    last = conv_layers(spec.conv, info.shape)[-1]
    places = math.prod(min(side, spec.pool or side) for side in (last.height, last.width))
    return (places * last.channels, *hidden)


def parameters(spec: RunSpec, info: EnvInfo) -> int:
    """The numbers that the network learns, biases included."""
    inputs, *hidden = widths(spec, info)
    sizes = [inputs + info.beside, *hidden]
    body = sum((before + 1) * after for before, after in itertools.pairwise(sizes))
    for layer in conv_layers(spec.conv, info.shape) if spec.conv and info.sees_pixels else ():
        body += (layer.planes * layer.kernel**2 + (0 if info.builtin else 1)) * layer.channels
    heads = (sizes[-1] + 1) * (len(info.actions) + 1) + len(info.distribution.shared)
    return heads + body * (1 if info.sees_pixels and not spec.critic_apart else 2)


def activations(layers: list[ConvLayer]) -> int:
    """The most numbers that any layer holds for one picture."""
    return max(c.height * c.width * max(c.planes * c.kernel**2, c.channels) for c in layers)
