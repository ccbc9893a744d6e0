"""Asking what an episode's actions deserved, and putting the answer in words."""

import numpy as np

from pgarcade.data.records.questions import AskTruth, Stretch, Truth
from pgarcade.errors import UsageError
from pgarcade.inspector.reading import Reading
from pgarcade.render.figures import Deserved
from pgarcade.text import number

SLIGHT = 0.01  # a true advantage this small made no difference
GONE = "The policy that played this step is no longer kept, so its truth cannot be had."


def question(reading: Reading, step: int, kind: type[AskTruth] = AskTruth) -> AskTruth:
    episode, info = reading.episode, reading.info
    if not info.restorable:
        raise UsageError(f"{info.title} cannot be put back to this step, so it has no known truth.")
    if np.isnan(episode.steps.weight).all():
        raise UsageError("The truth is for the policy that acted, and you played this episode.")
    stretches = tuple(
        Stretch(int(s.steps.update[0]), s.greedy, s.start or {}, s.steps.action, rows)
        for s, rows in ((piece.segment, piece.rows) for piece in episode.pieces)
    )
    return kind(episode.number, stretches, reading.spec_at(step).gamma, step - episode.first)


def taken(reading: Reading) -> np.ndarray:
    """Each step's place among the alternatives."""
    return reading.pi.taken(reading.steps.action)


def of_actions_taken(values: np.ndarray, reading: Reading) -> np.ndarray:
    return values[np.arange(len(values)), taken(reading)[: len(values)]]


def sure_advantages(truth: Truth, reading: Reading) -> np.ndarray:
    """0 wherever the sign is not known: within two standard errors, or not yet tried."""
    advantage, error = (of_actions_taken(each, reading) for each in (truth.advantage, truth.error))
    return np.where(np.abs(advantage) > np.maximum(2 * error, SLIGHT), advantage, 0)


def worst_injustice(truth: Truth, reading: Reading) -> int:
    """The row where the weight most opposes what was deserved."""
    sure = sure_advantages(truth, reading)
    wrong = -sure * reading.steps.weight[: len(sure)]
    if not (wrong > 0).any():
        raise UsageError("No step here is known to have got a weight of the wrong sign.")
    return int(wrong.argmax())


def decisive(truth: Truth, reading: Reading) -> int:
    """The row whose action moved the expected return the most."""
    if not (sure := sure_advantages(truth, reading)).any():
        raise UsageError("No step here is known to have made a difference.")
    return int(np.abs(sure).argmax())


def verdict(weight: float, advantage: float, error: float) -> tuple[str, bool | None]:
    given = "Praised" if weight >= 5e-4 else "Blamed" if weight <= -5e-4 else "Not pushed"
    if np.isnan(advantage):
        return "Playing it out…", None
    if abs(advantage) + 2 * error <= SLIGHT:
        return f"{given}; it made no difference.", None
    if abs(advantage) <= 2 * error:
        return f"{given}. Too close to call.", None
    fair = given != "Not pushed" and bool(weight * advantage > 0)
    was = "a good move" if advantage > 0 else "a mistake"
    return f"{given}, {'and' if fair else 'but'} it was {was}.", fair


def deserved(truth: Truth, reading: Reading, step: int) -> Deserved:
    row, steps = step - reading.episode.first, reading.steps
    if row in truth.gone:
        raise UsageError(GONE)
    action, gamma = int(taken(reading)[row]), reading.spec_at(step).gamma

    def cell(value: float, error: float) -> str:
        return number(value, 3) + ("" if truth.exact or np.isnan(error) else f" ±{error:.3f}")

    columns = {"action": list(reading.pi.alternatives)}
    if bars := reading.pi.show(steps.record[row], steps.action[row]).bars:
        columns["chance"] = [f"{bar.chance:.0%}" for bar in bars]
    columns["true Q"] = list(map(cell, truth.q[row], truth.q_error[row]))
    columns["advantage"] = list(map(cell, truth.advantage[row], truth.error[row]))
    words, fair = verdict(steps.weight[row], truth.advantage[row, action], truth.error[row, action])
    if not truth.exact and words.endswith("no difference."):
        words = f"{words[:-1]} in these futures."
    method = "exact" if truth.exact else f"{truth.futures[row]:,} futures, ± 1 s.e."
    average = truth.q[row, action] - truth.advantage[row, action]
    method = f"average Q {number(average, 3)} · {method}, γ = {gamma:g}"
    if truth.cut_at:
        method += f", cut at {truth.cut_at} steps"
    return Deserved(
        rows=(tuple(columns), *zip(*columns.values(), strict=True)),
        chosen=action,
        weight=float(steps.weight[row]),
        verdict=words,
        fair=fair,
        method=method,
        advantages=of_actions_taken(truth.advantage, reading),
        first=reading.episode.first,
    )
