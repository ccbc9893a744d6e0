"""ConvPolicy again, run once for each distinct picture.

A batch of thousands of steps in a maze shows only as many pictures as there are cells. Steps that
share a picture share its features, so their gradients add up just as they would have.
"""

import numpy as np
from torch import Tensor

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.fast.convolution import FastConvPolicy
from pgarcade.learn.policy import Inputs

STEPS_IN_A_PASS = 2**14


class DistinctConvPolicy(FastConvPolicy):
    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        super().__init__(spec, info)
        self.chunk = STEPS_IN_A_PASS

    def inputs(self, observations: np.ndarray) -> Inputs:
        rows = np.ascontiguousarray(observations).reshape(len(observations), -1)
        pictures = rows.view((np.void, rows[0].nbytes)).ravel().tolist()  # each as bytes
        number_of: dict[bytes, int] = {}
        which = [number_of.setdefault(picture, len(number_of)) for picture in pictures]
        distinct = np.frombuffer(bytearray().join(number_of), observations.dtype)
        return Inputs(
            seen=self.tensor(distinct.reshape(-1, *observations.shape[1:])),
            which=self.tensor(np.array(which)),
        )

    def forward(self, inputs: Inputs | Tensor) -> tuple[Tensor, Tensor]:
        pi_parameters, values = super().forward(inputs)
        if isinstance(inputs, Tensor) or inputs.which is None:
            return pi_parameters, values
        return pi_parameters.index_select(0, inputs.which), values.index_select(0, inputs.which)
