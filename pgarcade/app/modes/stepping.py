"""Moving a number up or down a fixed list of choices."""

from collections.abc import Sequence
from typing import TypeVar

NumberT = TypeVar("NumberT", bound=float)


def next_choice(choices: Sequence[NumberT], now: NumberT, direction: int) -> NumberT:
    """The nearest choice above `now` (direction 1) or below it (−1). At an end, `now` itself."""
    if direction > 0:
        return min((each for each in choices if each > now), default=now)
    return max((each for each in choices if each < now), default=now)


def clamped(value: NumberT, lowest: NumberT, highest: NumberT) -> NumberT:
    return min(max(value, lowest), highest)
