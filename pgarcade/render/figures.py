"""What can take the game's place in the window. Each says one thing."""

from dataclasses import dataclass

import numpy as np

from pgarcade.data.records.questions import Activity, EstimatorScore, Futures, Pushes
from pgarcade.render.chart import Chart


@dataclass(frozen=True)
class Network:
    activity: Activity  # of the step that the View's panel shows


@dataclass(frozen=True)
class Term:
    """A part of a formula. One with no number is a sign or a bracket."""

    symbol: str
    number: str = ""
    name: str = ""
    role: str = "text"  # its colour in the palette


@dataclass(frozen=True)
class CreditFlow:
    step: int
    first: int  # the step at which the arrays start
    rewards: np.ndarray
    weights: np.ndarray
    values: np.ndarray  # the critic's V, or NaN
    film: tuple[tuple[int, np.ndarray | None], ...]
    shares: tuple[tuple[int, float, float], ...]  # that pay this step: when, the reward, its factor
    decay: float
    cuts: tuple[int, ...]  # the first step of each rollout, which nothing flows past
    pays_later_steps: bool
    sources: tuple[str, ...]
    terms: tuple[Term, ...]
    clock: float


@dataclass(frozen=True)
class Ratios:
    label: str
    counts: tuple[int, ...]
    clip: float


@dataclass(frozen=True)
class HealthCharts:
    charts: tuple[Chart, ...]
    ratios: tuple[Ratios, ...]


@dataclass(frozen=True)
class Deserved:
    """The truth beside the estimate, at one step."""

    rows: tuple[tuple[str, ...], ...]  # for each action, after the headings
    chosen: int
    weight: float
    verdict: str
    fair: bool | None  # None where there is no verdict
    method: str
    advantages: np.ndarray  # of the actions taken, along the whole timeline
    first: int


@dataclass(frozen=True)
class ManyFutures:
    futures: Futures
    actions: tuple[str, ...]
    chosen: int
    happened: float | None  # this episode's own reward-to-go, once that is final
    progress: float  # from 0 to 1, as the copies play


@dataclass(frozen=True)
class Compass:
    scores: dict[str, EstimatorScore]
    inks: dict[str, int]  # each estimator's colour, the same whichever are shown


@dataclass(frozen=True)
class World:
    """A small MDP under a policy."""

    places: np.ndarray  # each state's column and row
    labels: tuple[str, ...]
    actions: tuple[str, ...]
    probs: np.ndarray  # [state, action]
    d: np.ndarray
    walker: int
    axes: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Hill:
    """J(θ), where the policy has one degree of freedom."""

    curve: np.ndarray  # rows of θ and J
    across: str
    here: tuple[float, float]
    slope: float
    samples: np.ndarray  # estimates of the slope
    steps: tuple[tuple[str, float], ...]  # moves in θ
    paths: tuple[np.ndarray, ...]  # of the chart's learners


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, an item of a list, a line of code or a row of a table."""

    style: str
    cells: tuple[
        tuple[tuple[str, str], ...], ...
    ]  # pairs of text, and plain, strong, code or maths
    mark: str = ""  # an item's bullet or number
    depth: int = 0  # in how many lists it is


@dataclass(frozen=True)
class Slide:
    blocks: tuple[Block, ...]
    maths: tuple[str, ...]
    image: np.ndarray | None


Figure = (
    Network
    | CreditFlow
    | Pushes
    | HealthCharts
    | Deserved
    | ManyFutures
    | Compass
    | World
    | Hill
    | Slide
)
