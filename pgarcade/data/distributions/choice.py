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
        mean, std = self.curves[0]
        low = self.low
        high = self.high
        if high - low > WIDEST_SHOWN * std:
            low = mean - 3 * std
            high = mean + 3 * std
        margin = (high - low) / 8
        if margin == 0:
            margin = std
        return min(low, mean, self.sampled) - margin, max(high, mean, self.sampled) + margin

    def densities(self, at: np.ndarray) -> list[np.ndarray]:
        """Each curve's height at these points."""
        heights = []
        for mean, std in self.curves:
            z = (at - mean) / std
            heights.append(np.exp(-0.5 * z**2 - LOG_ROOT_TAU) / std)
        return heights

    @property
    def figures(self) -> tuple[str, str, str]:
        """The sample, μ and σ, in enough digits to show an update in any units."""
        means = [mean for mean, _ in self.curves]
        stds = [std for _, std in self.curves]
        decimals = decimals_for(stds[0])
        sample = _before_and_after([self.sampled], decimals, sign="+")
        mean = _before_and_after(means, decimals, sign="+")
        std = _before_and_after(stds, decimals, sign="")
        return sample, f"μ {mean}", f"σ {std}"


@dataclass(frozen=True)
class Choice:
    drawn: str  # how the action came out of π, in words
    bars: tuple[Bar, ...] = ()
    bells: tuple[Bell, ...] = ()

    def likeliest(self, rows: int, style: str) -> tuple[list[Bar], str]:
        """The bars that there is room for, always with the chosen one, and a row for the others.

        `style` is the format of a chance.
        """
        if len(self.bars) <= rows:
            return list(self.bars), ""
        chosen_then_likeliest = sorted(self.bars, key=lambda bar: (not bar.chosen, -bar.chance))
        kept = chosen_then_likeliest[: rows - 1]
        rest = chosen_then_likeliest[rows - 1 :]
        # Two tokens can have equal bars, so this goes by identity.
        in_order = [bar for bar in self.bars if any(bar is each for each in kept)]
        chance_of_rest = sum(bar.chance for bar in rest)
        return in_order, f"{len(rest)} more: {chance_of_rest:{style}}"


def decimals_for(scale: float) -> int:
    """Enough decimal places to show a hundredth of `scale`."""
    decimals = 2 - math.floor(math.log10(scale))
    return min(max(decimals, 0), 12)


def _before_and_after(values: list[float], decimals: int, sign: str) -> str:
    """Write one or two values, with up to two more decimals if that tells them apart."""
    decimals = digits_apart(values[0], values[-1], decimals, decimals + 2)
    written = [f"{value:{sign}.{decimals}f}" for value in values]
    return "→".join(written).replace("-", "−")
