"""Putting a run back as its last update left it."""

from collections.abc import Callable

import numpy as np

from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Collector


def prepare_undo(
    policy: Policy, optimizer: Optimizer, collectors: list[Collector], rng: np.random.Generator
) -> Callable[[], None]:
    """Note how everything stands now. The function that is returned restores it."""
    tensors = [optimizer.theta, *optimizer.moments.values(), *policy.buffers()]
    streams = [each.bit_generator for each in (rng, *(each.rng for each in collectors))]
    values, states = [each.clone() for each in tensors], [each.state for each in streams]
    games = [each.env.state() for each in collectors]

    def undo() -> None:
        for tensor, value in zip(tensors, values, strict=True):
            tensor.copy_(value)
        for stream, state in zip(streams, states, strict=True):
            stream.state = state
        for collector, game in zip(collectors, games, strict=True):
            if game:
                collector.observations = collector.env.restore(game)

    return undo
