"""Asking what an episode's actions deserved, and putting the answer in words."""

from typing import NamedTuple

import numpy as np

from pgarcade.data.records.questions import AskTruth, Stretch, Truth
from pgarcade.errors import UsageError
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_episode import Piece
from pgarcade.render.figures import Deserved
from pgarcade.text import number

SLIGHT = 0.01  # a true advantage this small made no difference
LEAST_PUSH = 5e-4  # a smaller weight rounds to 0 at three decimals
STANDARD_ERRORS = 2  # an advantage within this many of 0 has no known sign
GONE = "The policy that played this step is no longer kept, so its truth cannot be had."
NOT_PUSHED = "Not pushed"


class StepVerdict(NamedTuple):
    words: str
    fair: bool | None  # whether the weight has the advantage's sign. None if that has no sign


def question(reading: Reading, step: int, kind: type[AskTruth] = AskTruth) -> AskTruth:
    episode = reading.episode
    if not reading.info.restorable:
        title = reading.info.title
        raise UsageError(f"{title} cannot be put back to this step, so it has no known truth.")
    if np.isnan(episode.steps.weight).all():
        raise UsageError("The truth is for the policy that acted, and you played this episode.")
    return kind(
        episode=episode.number,
        stretches=tuple(_stretch(piece) for piece in episode.pieces),
        gamma=reading.spec_at(step).gamma,
        row=reading.row_of(step),
    )


def _stretch(piece: Piece) -> Stretch:
    segment = piece.segment
    return Stretch(
        update=segment.update,
        greedy=segment.greedy,
        start=segment.start or {},
        actions=segment.steps.action,
        rows=piece.rows,
        rules=segment.spec.env_args,
    )


def taken(reading: Reading) -> np.ndarray:
    """For each step, the index of its action among the alternatives."""
    return reading.pi.taken(reading.steps.action)


def of_actions_taken(values: np.ndarray, reading: Reading) -> np.ndarray:
    """From [step, action] to [step]. The episode may have grown since the values were asked for."""
    rows = np.arange(len(values))
    actions = taken(reading)[: len(values)]
    return values[rows, actions]


def sure_advantages(truth: Truth, reading: Reading) -> np.ndarray:
    """0 wherever the advantage is slight, lost in its error, or not yet known."""
    advantage = of_actions_taken(truth.advantage, reading)
    error = of_actions_taken(truth.error, reading)
    is_sure = np.abs(advantage) > np.maximum(STANDARD_ERRORS * error, SLIGHT)
    return np.where(is_sure, advantage, 0)


def worst_injustice(truth: Truth, reading: Reading) -> int:
    """The row where the weight most opposes what was deserved."""
    advantages = sure_advantages(truth, reading)
    weights = reading.steps.weight[: len(advantages)]
    opposition = -advantages * weights
    if not (opposition > 0).any():
        raise UsageError("No step here is known to have got a weight of the wrong sign.")
    return int(opposition.argmax())


def decisive(truth: Truth, reading: Reading) -> int:
    """The row whose action moved the expected return the most."""
    advantages = sure_advantages(truth, reading)
    if not advantages.any():
        raise UsageError("No step here is known to have made a difference.")
    return int(np.abs(advantages).argmax())


def verdict(weight: float, advantage: float, error: float, exact: bool = True) -> StepVerdict:
    """Hold a step's weight against its true advantage, whose standard error is `error`."""
    if np.isnan(advantage):
        return StepVerdict("Playing it out…", fair=None)
    given = _praise_or_blame(weight)
    margin = STANDARD_ERRORS * error
    if abs(advantage) + margin <= SLIGHT:
        if exact:
            return StepVerdict(f"{given}; it made no difference.", fair=None)
        return StepVerdict(f"{given}; it made no difference in these futures.", fair=None)
    if abs(advantage) <= margin:
        return StepVerdict(f"{given}. Too close to call.", fair=None)
    move = "a good move" if advantage > 0 else "a mistake"
    if given != NOT_PUSHED and weight * advantage > 0:
        return StepVerdict(f"{given}, and it was {move}.", fair=True)
    return StepVerdict(f"{given}, but it was {move}.", fair=False)


def _praise_or_blame(weight: float) -> str:
    if weight >= LEAST_PUSH:
        return "Praised"
    if weight <= -LEAST_PUSH:
        return "Blamed"
    return NOT_PUSHED


def deserved(truth: Truth, reading: Reading, step: int) -> Deserved:
    """The truth view's figure."""
    row = reading.row_of(step)
    if row in truth.gone:
        raise UsageError(GONE)
    action = int(taken(reading)[row])
    weight = float(reading.steps.weight[row])
    advantage = truth.advantage[row, action]
    judged = verdict(weight, advantage, error=truth.error[row, action], exact=truth.exact)
    average_q = truth.q[row, action] - advantage
    method = _method(truth, row, reading.spec_at(step).gamma)
    return Deserved(
        rows=_table(truth, reading, row),
        chosen=action,
        weight=weight,
        verdict=judged.words,
        fair=judged.fair,
        method=f"average Q {number(average_q, 3)} · {method}",
        advantages=of_actions_taken(truth.advantage, reading),
        first=reading.episode.first,
    )


def _table(truth: Truth, reading: Reading, row: int) -> tuple[tuple[str, ...], ...]:
    """The headings, and then a line for each action."""

    def cell(value: float, error: float) -> str:
        if truth.exact or np.isnan(error):
            return number(value, 3)
        return f"{number(value, 3)} ±{error:.3f}"

    def cells(values: np.ndarray, errors: np.ndarray) -> list[str]:
        return [cell(value, error) for value, error in zip(values, errors, strict=True)]

    columns = {"action": list(reading.pi.alternatives)}
    choice = reading.pi.show(reading.steps.record[row], reading.steps.action[row])
    if choice.bars:
        columns["chance"] = [f"{bar.chance:.0%}" for bar in choice.bars]
    columns["true Q"] = cells(truth.q[row], truth.q_error[row])
    columns["advantage"] = cells(truth.advantage[row], truth.error[row])
    headings = tuple(columns)
    lines = zip(*columns.values(), strict=True)
    return (headings, *lines)


def _method(truth: Truth, row: int, gamma: float) -> str:
    source = "exact"
    if not truth.exact:
        source = f"{truth.futures[row]:,} futures, ± 1 s.e."
    method = f"{source}, γ = {gamma:g}"
    if truth.cut_at:
        method += f", cut at {truth.cut_at} steps"
    if not truth.has_time_limit:
        method += ", no time limit"
    return method
