"""ConvPolicy again, with its first convolution as one matrix product."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pgarcade.data.settings.limits import ConvLayer
from pgarcade.learn.networks import ConvPolicy, cover
from pgarcade.learn.policy import planes_last


class FastConvPolicy(ConvPolicy):
    def first_maps(self, pictures: Tensor) -> Tensor:
        """A convolution is one linear layer applied to every window of the picture.

        On a CPU, and where no gradient flows back into the picture, that form is the faster.
        """
        if not pictures.is_cpu:
            return super().first_maps(pictures)
        conv = self.convs[0]
        shape = self.shapes[0]
        x = cover(pictures, shape)  # while a pixel is still one byte
        if self.centred:
            x = x.to(self.centre.dtype, copy=True).sub_(cover(self.centre[None], shape))
        # Scaling the filters is scaling the picture, at a fraction of the work.
        filters = self.gain * planes_last(conv.weight)
        if self.motion is not None:
            filters = filters @ self.motion
        if self.info.heavy:  # so many windows overlap that copying them out would cost more
            planes_first = x.permute(0, 3, 1, 2)
            sums = functional.conv2d(
                planes_first, filters.permute(0, 3, 1, 2), conv.bias, conv.stride
            )
            return planes_last(sums.relu_())
        windows = torch.from_numpy(_windows(x.numpy(), shape)).float()
        sums = functional.linear(windows, filters.flatten(1), conv.bias)
        return sums.relu_().view(-1, shape.height, shape.width, shape.channels)


def _windows(pictures: np.ndarray, layer: ConvLayer) -> np.ndarray:
    """Every window of every picture, one in each row."""
    pictures = np.ascontiguousarray(pictures)
    picture_bytes = pictures[0].nbytes
    line_bytes = pictures[0, 0].nbytes
    pixel_bytes = pictures[0, 0, 0].nbytes
    # A window's line is one item, so it is copied in one move and not number by number.
    lines = np.ndarray(
        shape=(len(pictures), layer.height, layer.width, layer.kernel),
        dtype=(np.void, layer.kernel * pixel_bytes),
        buffer=pictures,
        strides=(picture_bytes, layer.stride * line_bytes, layer.stride * pixel_bytes, line_bytes),
    )
    return lines.copy().view(pictures.dtype).reshape(-1, layer.kernel**2 * layer.planes)
