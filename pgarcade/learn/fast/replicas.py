"""Working out one gradient on several threads.

Threads that added into one gradient would do so in any order, and a seed would not repeat. So each
has a replica of the network, with the same parameters and a gradient of its own.
"""

import copy
import queue
from collections.abc import Callable
from concurrent.futures import Executor
from typing import TypeVar

import torch
from torch import Tensor

from pgarcade.learn.fast.flat import keep_gradients_in, keep_parameters_in
from pgarcade.learn.policy import Policy

Part = TypeVar("Part")
Result = TypeVar("Result")


class Replicas:
    def __init__(self, policy: Policy, theta: Tensor, pool: Executor, threads: int) -> None:
        self._policy = policy
        self._theta = theta
        self._pool = pool
        self._idle: queue.SimpleQueue[Policy] = queue.SimpleQueue()
        for _ in range(threads):
            shared_buffers = {id(buffer): buffer for buffer in policy.buffers()}
            replica = copy.deepcopy(policy, memo=shared_buffers)
            keep_parameters_in(replica, theta)
            self._idle.put(replica)

    def add_gradients(
        self, backward: Callable[[Policy, Part], Result], parts: list[Part], total: Tensor
    ) -> list[Result]:
        """Call `backward` on each part, and add the gradients to `total` in the parts' order."""

        def on_a_replica(part: Part) -> tuple[Result, Tensor]:
            replica = self._idle.get()
            try:
                gradient = torch.zeros_like(self._theta)
                keep_gradients_in(replica, gradient)
                replica.half_precision = self._policy.half_precision
                return backward(replica, part), gradient
            finally:
                self._idle.put(replica)

        results = []
        for result, gradient in self._pool.map(on_a_replica, parts):
            total.add_(gradient)
            results.append(result)
        return results
