"""One step's π(·|s) and its action, as plain data that any screen can draw.

A screen draws all of the bars and then all of the bells, so it never asks which kind it has.
"""

import math
from dataclasses import dataclass

import numpy as np

from pgarcade.text import digits_apart

LOG_ROOT_TAU = 0.5 * math.log(math.tau)
WIDEST_SHOWN = 500  # in σ. Between wider bounds, a bell would be a hair


@dataclass(frozen=True)
class Bar:
    """One action that can be listed."""

    name: str
    chance: float
    chosen: bool
    after: float | None = None  # its chance once the update was made
    legal: bool = True


@dataclass(frozen=True)
class Bell:
    """One dimension of a continuous action, in the environment's units."""

    name: str
    sampled: float  # before clipping
    low: float  # the bounds, which may be infinite
    high: float
    curves: tuple[tuple[float, float], ...]  # μ and σ, and again once the update was made

    @property
    def reach(self) -> tuple[float, float]:
        """A stretch to draw over: a little past the bounds, and always with the sample in it."""
        (mean, std), low, high = self.curves[0], self.low, self.high
        if high - low > WIDEST_SHOWN * std:
            low, high = mean - 3 * std, mean + 3 * std
        margin = (high - low) / 8 or std
        return min(low, mean, self.sampled) - margin, max(high, mean, self.sampled) + margin

    def densities(self, at: np.ndarray) -> list[np.ndarray]:
        return [
            np.exp(-0.5 * ((at - mean) / std) ** 2 - LOG_ROOT_TAU) / std
            for mean, std in self.curves
        ]

    @property
    def figures(self) -> tuple[str, str, str]:
        """The sample, μ and σ, in enough digits to show an update in any units."""
        means, stds = zip(*self.curves, strict=True)
        least = decimals_for(stds[0])

        def written(sign: str, *values: float) -> str:
            digits = digits_apart(values[0], values[-1], least, least + 2)
            return "→".join(f"{value:{sign}.{digits}f}" for value in values).replace("-", "−")

        return written("+", self.sampled), f"μ {written('+', *means)}", f"σ {written('', *stds)}"


@dataclass(frozen=True)
class Choice:
    drawn: str  # how the action came out of π, in words
    bars: tuple[Bar, ...] = ()
    bells: tuple[Bell, ...] = ()

    def likeliest(self, rows: int) -> tuple[list[Bar], str]:
        """The bars that there is room for, always with the chosen one, and a row for the others."""
        if len(self.bars) <= rows:
            return list(self.bars), ""
        order = sorted(self.bars, key=lambda bar: (not bar.chosen, -bar.chance))
        kept, rest = order[: rows - 1], order[rows - 1 :]
        shown = [bar for bar in self.bars if any(bar is each for each in kept)]
        return shown, f"{len(rest)} more: {sum(bar.chance for bar in rest):.2f}"


def decimals_for(scale: float) -> int:
    """Enough to show a hundredth of it."""
    return min(max(2 - math.floor(math.log10(scale)), 0), 12)
