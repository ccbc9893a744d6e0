"""What the inspector shows of a reading."""

import numpy as np

from pgarcade.inspector import explain
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.render.view import Inspector
from pgarcade.runs.store.table import step_table

NEARBY_ROWS = 100
MOST_SOURCES = 8


def inspector_of(reading: Reading, step: int, who: str, fresh: bool, more: bool) -> Inspector:
    episode, spec = reading.episode, reading.supposed
    length = f"{episode.last + 1:,} steps" + ("" if episode.is_over else " so far")
    place = (who, f"episode {episode.number:,}", length)
    differs = reading.first_difference if reading.spec_at(step).advantage else None
    working = Working(reading, step)
    return Inspector(
        place=" · ".join(filter(None, place)),
        supposition=f"{spec.recipe}, γ = {spec.gamma:g}" if spec else "",
        step=step,
        columns=_columns(reading, step, fresh, more),
        measures=(reading.pi.measure, reading.pi.log_measure),
        partial=not episode.end,
        differs=None if differs is None else episode.first + differs,
        first=episode.first,
        rewards=reading.steps.reward,
        weights=reading.steps.weight,
        values=reading.steps.value,
        story=explain.story(reading, step),
        formula=working.formula(),
        sources=working.sums(MOST_SOURCES),
        effect=explain.effect(reading, step),
        remarks=tuple(explain.remarks(reading, step)),
    )


def _columns(reading: Reading, step: int, fresh: bool, more: bool) -> dict[str, np.ndarray]:
    row, spec = step - reading.episode.first, reading.spec_at(step)
    near = slice(max(row - NEARBY_ROWS, 0), row + NEARBY_ROWS)
    steps = reading.steps[near]
    every = step_table(steps, reading.info) | {"reward_to_go": reading.reward_to_go[near]}
    every |= {"after": np.exp(steps.log_prob_after), "yours": steps.credit}
    every["action_name"] = np.array([reading.pi.readable(name) for name in every["action_name"]])
    learned = not reading.supposed and not np.isnan(steps.ratio[0])
    is_rescaled = (steps.paid_reward != steps.reward).any() or (steps.reward_scale != 1).any()
    first = dict.fromkeys(("log_prob", "reward", "reward_to_go", "weight"), True)
    first["yours"] = bool(spec.advantage)
    rest = {
        "prob": True,
        "after": learned,
        "paid_reward": is_rescaled,
        "credit": not spec.advantage and (spec.credit != "to-go" or is_rescaled),
        "baseline": not spec.advantage,
        "ratio": learned and not spec.on_policy,
        "applied_weight": learned and not spec.on_policy,
    }
    # A screen drops the last of these if it has no room.
    wanted: dict[str, object] = {"step": True, "action_name": True}
    wanted |= {"prob": True, "after": learned} if fresh else {}
    wanted |= rest | first if more else first
    return {name: every[name] for name, is_wanted in wanted.items() if is_wanted}
