"""One moment, ready to draw. The window, the terminal and video export all draw from this."""

from dataclasses import dataclass

import numpy as np

from pgarcade.distributions.categorical import Bars
from pgarcade.view.chart import Chart, Cloud


@dataclass(frozen=True)
class Panel:
    """One game."""

    label: str
    note: str  # which policy played it
    picture: np.ndarray | None  # None once the history has let go of it
    score: float = 0.0
    step: int = 0
    choice: Bars | None = None  # π(·|s), with the action that was drawn
    flash: float = 0.0  # the latest reward, while it is fresh
    flash_strength: float = 0.0
    weights: tuple[float, ...] = ()  # the credit strip
    rewards: tuple[float, ...] = ()
    cursor: int = 0  # this step's place in the strip
    crowd: np.ndarray | None = None
    focused: bool = False
    series: int | None = None  # its line in the chart


@dataclass(frozen=True)
class View:
    title: str = "pgarcade"
    status: str = ""
    panels: tuple[Panel, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    chart: Chart | None = None
    note: str = ""  # under a race's chart: what sets the runners apart
    ratios: tuple[int, ...] = ()  # a histogram from 0 to 2, where batches are reused
    cloud: Cloud | None = None
    lines: tuple[str, ...] = ()  # shown large where there is no game
    heading: tuple[str, str] | None = None  # in a talk: the scene's title, and its place
    caption: str = ""
    paused: bool = False
    light: bool = False
