"""What the inspector shows of a reading."""

import numpy as np

from pgarcade.inspector import explain
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.render.view import Inspector
from pgarcade.runs.store.table import step_table

NEARBY_ROWS = 100
MOST_SOURCES = 8


def inspector_of(reading: Reading, step: int, who: str, fresh: bool) -> Inspector:
    episode, spec = reading.episode, reading.supposed
    length = f"{episode.last + 1:,} steps" + ("" if episode.is_over else " so far")
    place = (who, f"episode {episode.number:,}", length, f"step {step:,}")
    differs = reading.first_difference if reading.spec_at(step).advantage else None
    working = Working(reading, step)
    return Inspector(
        place=" · ".join(filter(None, place)),
        supposition=f"{spec.recipe}, γ = {spec.gamma:g}" if spec else "",
        step=step,
        columns=_columns(reading, step, fresh),
        measures=(reading.pi.measure, reading.pi.log_measure),
        partial=not episode.end,
        differs=None if differs is None else episode.first + differs,
        first=episode.first,
        rewards=reading.steps.reward,
        weights=reading.steps.weight,
        formula=working.formula(),
        sources=working.sums(MOST_SOURCES),
        effect=explain.effect(reading, step),
        remarks=tuple(explain.remarks(reading, step)),
    )


def _columns(reading: Reading, step: int, fresh: bool) -> dict[str, np.ndarray]:
    row, spec = step - reading.episode.first, reading.spec_at(step)
    near = slice(max(row - NEARBY_ROWS, 0), row + NEARBY_ROWS)
    steps = reading.steps[near]
    every = step_table(steps, reading.info) | {
        "reward_to_go": reading.reward_to_go[near],
        "after": np.exp(steps.log_prob_after),
        "yours": steps.credit,
    }
    learned = not reading.supposed and not np.isnan(steps.ratio[0])
    wanted = {
        **dict.fromkeys(("step", "action_name", "prob", "reward", "reward_to_go", "weight"), True),
        "yours": spec.advantage,
        **({"paid_reward": True} if (steps.reward_scale != 1).any() else {}),
        **({"after": learned} if fresh else {}),
        "log_prob": True,
        "baseline": not spec.advantage,
        "credit": not spec.advantage and (spec.credit != "to-go" or spec.reward_offset),
        "paid_reward": spec.reward_offset
        or (steps.reward_scale != 1).any()
        or (steps.paid_reward != steps.reward).any(),
        "applied_weight": learned and not spec.on_policy,
        "ratio": learned and not spec.on_policy,
        "after": learned,
    }
    return {name: every[name] for name, is_wanted in wanted.items() if is_wanted}
