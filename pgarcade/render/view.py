"""One moment, whole. Whoever draws it needs nothing else, and it can be sent to any process."""

from dataclasses import dataclass

import numpy as np

from pgarcade.data.distributions.choice import Choice
from pgarcade.render.chart import Chart, Cloud
from pgarcade.render.figures import Figure


@dataclass(frozen=True)
class Panel:
    """One game."""

    label: str
    note: str  # which policy played it
    picture: np.ndarray | None  # None once the history has let go of it
    score: float = 0.0
    step: int = 0
    choice: Choice | None = None  # π(·|s), with the action that was drawn
    flash: float = 0.0  # the latest reward, while it is fresh
    flash_strength: float = 0.0
    weights: tuple[float, ...] = ()  # the credit strip
    rewards: tuple[float, ...] = ()
    cursor: int = 0  # this step's place in the strip
    crowd: np.ndarray | None = None
    ranks: tuple[str, ...] = ()  # of the crowd, where it is a group
    focused: bool = False
    series: int | None = None  # its line in the chart


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[str, ...], ...]  # the first holds the headings
    left: tuple[int, ...] = (0,)  # the columns of words
    chosen: int | None = None
    series: int = 0  # this many rows belong to the chart's lines


@dataclass(frozen=True)
class Inspector:
    """A paused episode, around one step."""

    place: str
    supposition: str  # set if the numbers are hypothetical
    step: int
    columns: dict[str, np.ndarray]  # of the step table, near the step. The most needed are first
    measures: tuple[str, str]  # what π(a|s) and its logarithm are called
    partial: bool  # the episode has not ended
    differs: int | None  # the first step where a student's function is not the reward-to-go
    first: int  # the step at which the timeline starts
    rewards: np.ndarray
    weights: np.ndarray
    formula: str
    sources: tuple[str, ...]  # one sum, from its longest form to its shortest
    effect: str
    remarks: tuple[str, ...]  # the most pressing are first


@dataclass(frozen=True)
class View:
    title: str = "pgarcade"
    status: str = ""
    tabs: tuple[str, ...] = ()  # the status names the one on show
    panels: tuple[Panel, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    chart: Chart | None = None
    ratios: tuple[int, ...] = ()  # a histogram from 0 to 2, where batches are reused
    cloud: Cloud | None = None
    lines: tuple[str, ...] = ()  # shown large where there is no game
    table: Table | None = None
    inspector: Inspector | None = None
    figure: Figure | None = None
    note: str = ""  # what a room needs to read the rest rightly
    note_explains: bool = False  # it only says what the view is, as a caption would
    footnotes: tuple[str, ...] = ()  # for the terminal only, as many as fit
    failure: str = ""
    heading: tuple[str, str] | None = None  # in a talk: the scene's title, and its place
    caption: str = ""
    speaker: str = ""  # notes and the clock, for the terminal only
    paused: bool = False
    light: bool = False


@dataclass(frozen=True)
class Click:
    """One click of a talk, as it was rehearsed."""

    FPS = 12

    still: View  # once it had played out
    notes: str
    before: tuple[View, ...] = ()  # on the way there
    after: tuple[View, ...] = ()  # playing on
