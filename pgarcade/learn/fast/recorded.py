"""ConvPolicy again, acting through a CUDA graph.

Python takes longer to ask a GPU for each operation than the GPU takes to do it. A graph is a
recording of all that one forward pass asks for, and is replayed by a single call.
"""

import threading
import weakref

import numpy as np
import torch

from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.networks import ConvPolicy
from pgarcade.learn.policy import Inputs, Policy


class _Recording:
    """It reads the parameters where they lie, so it follows every update."""

    @torch.inference_mode()
    def __init__(self, policy: Policy, observations: np.ndarray) -> None:
        self._seen = policy.tensor(observations)
        policy(Inputs(self._seen))  # a first pass sets up libraries, which must not be recorded
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, capture_error_mode="thread_local"):
            self._pi_parameters, self._values = policy(Inputs(self._seen))

    @torch.inference_mode()
    def replay(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._seen.copy_(torch.from_numpy(observations))
        self._graph.replay()
        return self._pi_parameters.cpu().numpy(), self._values.cpu().numpy()


# Kept outside the networks, so that one can still be copied.
_RECORDINGS: weakref.WeakKeyDictionary[Policy, _Recording] = weakref.WeakKeyDictionary()
_ONE_LANE_AT_A_TIME = threading.RLock()


class RecordedConvPolicy(ConvPolicy):
    """Give it to its optimiser before it acts, since that moves its parameters."""

    def __init__(self, spec: RunSpec, info: EnvInfo) -> None:
        super().__init__(spec, info)
        self._copies_in_a_lane = spec.envs // spec.lanes

    def judge(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with _ONE_LANE_AT_A_TIME:
            # A recording is for one shape and one precision.
            if len(observations) != self._copies_in_a_lane or self.half_precision:
                return super().judge(observations)
            if self not in _RECORDINGS:
                _RECORDINGS[self] = _Recording(self, observations)
            return _RECORDINGS[self].replay(observations)
