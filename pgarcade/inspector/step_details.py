"""What the inspector shows of a reading."""

import numpy as np

from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.spec import RunSpec
from pgarcade.inspector import explain
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.remarks import remarks
from pgarcade.inspector.watched_episode import WatchedEpisode
from pgarcade.inspector.working import Working
from pgarcade.render.view import Inspector
from pgarcade.runs.store.table import step_table

NEARBY_ROWS = 100  # on either side of the step
MOST_SOURCES = 8


def inspector_of(
    reading: Reading, step: int, *, player: tuple[str, ...], just_updated: bool, more_columns: bool
) -> Inspector:
    """`player` holds the words that say which policy played, such as its runner and its update."""
    episode = reading.episode
    working = Working(reading, step)
    supposition = ""
    if reading.supposed:
        supposition = f"{reading.supposed.recipe}, γ = {reading.supposed.gamma:g}"
    differs = None
    if reading.spec_at(step).advantage and reading.first_difference is not None:
        differs = episode.first + reading.first_difference
    return Inspector(
        place=_place(episode, player),
        supposition=supposition,
        step=step,
        columns=_columns(reading, step, just_updated=just_updated, more_columns=more_columns),
        measures=(reading.pi.measure, reading.pi.log_measure),
        partial=not episode.end,
        differs=differs,
        first=episode.first,
        rewards=reading.steps.reward,
        weights=reading.steps.weight,
        values=reading.steps.value,
        story=explain.story(reading, step),
        formula=working.formula(),
        sources=working.sums(MOST_SOURCES),
        effect=explain.effect(reading, step),
        remarks=tuple(remarks(reading, step)),
    )


def _place(episode: WatchedEpisode, player: tuple[str, ...]) -> str:
    length = f"{episode.last + 1:,} steps"
    if not episode.is_over:
        length += " so far"
    parts = (*player, f"episode {episode.number:,}", length)
    return " · ".join(part for part in parts if part)


def _columns(
    reading: Reading, step: int, *, just_updated: bool, more_columns: bool
) -> dict[str, np.ndarray]:
    """The table around the step. A screen drops the last columns if it has no room."""
    row = reading.row_of(step)
    nearby = slice(max(row - NEARBY_ROWS, 0), row + NEARBY_ROWS)
    steps = reading.steps[nearby]
    table = step_table(steps, reading.info)
    table["action_name"] = np.array([reading.pi.readable(name) for name in table["action_name"]])
    table["reward_to_go"] = reading.reward_to_go[nearby]
    table["after"] = np.exp(steps.log_prob_after)
    table["yours"] = steps.credit

    spec = reading.spec_at(step)
    was_learned_from = not reading.supposed and steps.was_learned_from(0)
    probabilities = ["prob"]
    if was_learned_from:
        probabilities.append("after")
    names = ["step", "action_name"]
    if just_updated or more_columns:
        names += probabilities
    if more_columns:
        names += _more_names(steps, spec, was_learned_from)
    names += ["log_prob", "reward", "reward_to_go", "weight"]
    if spec.advantage:
        names.append("yours")
    return {name: table[name] for name in names}


def _more_names(steps: Steps, spec: RunSpec, was_learned_from: bool) -> list[str]:
    """The further columns, apart from any that would only repeat another."""
    is_rescaled = (steps.paid_reward != steps.reward).any() or (steps.reward_scale != 1).any()
    names = []
    if is_rescaled:
        names.append("paid_reward")
    if not spec.advantage:
        if spec.credit != "to-go" or is_rescaled:
            names.append("credit")
        names.append("baseline")
    if was_learned_from and not spec.on_policy:
        names += ["ratio", "applied_weight"]
    return names
