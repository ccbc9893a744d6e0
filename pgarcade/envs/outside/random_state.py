"""Many environments draw from `random` or `np.random`. Each copy is given streams of its own."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator


class GlobalRandomState:
    """Inside it, `random` and `np.random` draw from one instance's own streams.

    Leaving it does not put the caller's back: `keeping_global_random_state` does that, once for a
    whole batch.
    """

    def __init__(self, seed: int) -> None:
        # Not the stream that the same seed gives the instance's own generator.
        self._numpy = np.random.MT19937([seed, 1])
        self._python = random.Random(seed).getstate()

    def __enter__(self) -> None:
        set_bit_generator(self._numpy)
        random.setstate(self._python)

    def __exit__(self, *_: object) -> None:
        self._python = random.getstate()


@contextlib.contextmanager
def keeping_global_random_state() -> Iterator[None]:
    """The program that called us gets its own streams back."""
    numpy_generator = get_bit_generator()
    python_state = random.getstate()
    try:
        yield
    finally:
        set_bit_generator(numpy_generator)
        random.setstate(python_state)
