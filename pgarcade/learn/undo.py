"""Putting a run back as its last update left it."""

from collections.abc import Callable

import numpy as np

from pgarcade.learn.collector import Collector
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.policy import Policy


def prepare_undo(
    policy: Policy, optimizer: Optimizer, collectors: list[Collector], rng: np.random.Generator
) -> Callable[[], None]:
    """Note how everything stands now. The function that is returned restores it."""
    tensors = [optimizer.theta, *optimizer.moments.values(), *policy.buffers()]
    saved_tensors = [tensor.clone() for tensor in tensors]
    streams = [rng, *(collector.rng for collector in collectors)]
    saved_streams = [stream.bit_generator.state for stream in streams]
    saved_games = [collector.env.state() for collector in collectors]

    def undo() -> None:
        for tensor, saved in zip(tensors, saved_tensors, strict=True):
            tensor.copy_(saved)
        for stream, state in zip(streams, saved_streams, strict=True):
            stream.bit_generator.state = state
        for collector, game in zip(collectors, saved_games, strict=True):
            if game:  # an outside environment has no state to go back to
                collector.observations = collector.env.restore(game)

    return undo
