"""Working out one gradient on several threads.

Threads that added into one gradient would do so in any order, and a seed would not repeat. So each
has a replica of the network, with the same parameters and a gradient of its own.
"""

import copy
import queue
from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple, TypeVar

from torch import Tensor, nn

from pgarcade.learn.fast.flat import keep_parameters_in, learned_parameters
from pgarcade.learn.policy import Policy

Part = TypeVar("Part")
Result = TypeVar("Result")


class _Replica(NamedTuple):
    network: Policy
    parameters: list[nn.Parameter]

    def take_gradients(self) -> list[Tensor | None]:
        """It is left with none, so that the next `backward()` has nothing to zero or add to."""
        gradients = [parameter.grad for parameter in self.parameters]
        for parameter in self.parameters:
            parameter.grad = None
        return gradients


class Replicas:
    def __init__(self, policy: Policy, theta: Tensor, pool: Executor, threads: int) -> None:
        self._policy = policy
        self._parameters = learned_parameters(policy)
        self._pool = pool
        self._idle: queue.SimpleQueue[_Replica] = queue.SimpleQueue()
        for _ in range(threads):
            shared_buffers = {id(buffer): buffer for buffer in policy.buffers()}
            network = copy.deepcopy(policy, memo=shared_buffers)
            keep_parameters_in(network, theta)
            self._idle.put(_Replica(network, learned_parameters(network)))

    def add_gradients(
        self, backward: Callable[[Policy, Part], Result], parts: list[Part]
    ) -> list[Result]:
        """Call `backward` on each part. Add the gradients to the policy's, in the parts' order."""

        def on_a_replica(part: Part) -> tuple[Result, list[Tensor | None]]:
            replica = self._idle.get()
            try:
                replica.network.half_precision = self._policy.half_precision
                result = backward(replica.network, part)
            finally:
                gradients = replica.take_gradients()
                self._idle.put(replica)
            return result, gradients

        results = []
        for result, gradients in self._pool.map(on_a_replica, parts):
            results.append(result)
            for parameter, gradient in zip(self._parameters, gradients, strict=True):
                if gradient is not None:  # the loss may not depend on it, as with no critic
                    assert parameter.grad is not None  # it is a view of the optimiser's gradient
                    parameter.grad.add_(gradient)
        return results
