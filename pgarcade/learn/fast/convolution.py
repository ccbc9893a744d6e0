"""A convolution and its ReLU, in two ways. Pictures are [picture, row, column, plane]."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pgarcade.settings.limits import ConvLayer


def cover(x: Tensor, layer: ConvLayer) -> Tensor:
    """Pad a picture, if need be, so that no edge falls outside the last window."""
    below = (layer.height - 1) * layer.stride + layer.kernel - x.shape[1]
    beside = (layer.width - 1) * layer.stride + layer.kernel - x.shape[2]
    return functional.pad(x, (0, 0, 0, beside, 0, below)) if below or beside else x


def convolve_as_product(
    x: Tensor, filters: Tensor, bias: Tensor | None, layer: ConvLayer
) -> Tensor:
    """A convolution is one linear layer applied to every window of the picture, then a ReLU.

    On a CPU, and where no gradient flows back into the picture, this form is the faster.
    """
    windows = _windows(x.numpy(), layer)
    sums = functional.linear(torch.from_numpy(windows).float(), filters, bias)
    return sums.relu_().view(-1, layer.height, layer.width, layer.channels)


def convolve(x: Tensor, filters: Tensor, bias: Tensor | None, layer: ConvLayer) -> Tensor:
    """The same sum by torch's own routine, which wants planes before rows."""
    filters = filters.view(layer.channels, layer.kernel, layer.kernel, -1).permute(0, 3, 1, 2)
    sums = functional.conv2d(x.float().permute(0, 3, 1, 2), filters, bias, layer.stride)
    return sums.relu_().permute(0, 2, 3, 1)


def _windows(pictures: np.ndarray, layer: ConvLayer) -> np.ndarray:
    """Every window of every picture, one in each row."""
    pictures = np.ascontiguousarray(pictures)
    picture, line, pixel = pictures[0].nbytes, pictures[0, 0].nbytes, pictures[0, 0, 0].nbytes
    # A window's line is one item, so it is copied in one move and not number by number.
    lines = np.ndarray(
        shape=(len(pictures), layer.height, layer.width, layer.kernel),
        dtype=(np.void, layer.kernel * pixel),
        buffer=pictures,
        strides=(picture, layer.stride * line, layer.stride * pixel, line),
    )
    return lines.copy().view(pictures.dtype).reshape(-1, layer.kernel**2 * layer.planes)
