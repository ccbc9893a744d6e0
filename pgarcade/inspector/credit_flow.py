"""One step's credit as a picture: where it comes from, and how it becomes a weight."""

import numpy as np

from pgarcade.errors import UsageError
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.working import Working
from pgarcade.render.figures import CreditFlow

SPAN = 60  # steps on show
LEAD = 12  # of them, before the step
FRAMES = 7


def flow(reading: Reading, step: int, clock: float = 0.0) -> CreditFlow:
    episode, spec, steps = reading.episode, reading.spec_at(step), reading.steps
    if np.isnan(steps.weight[step - episode.first]):
        raise UsageError("No estimator weighed these moves: they were played by hand.")
    span = 2 * SPAN if spec.credit == "episode" or spec.gamma > 0.95 else SPAN
    # The window moves in jumps, so that the picture stands still while the step moves across it.
    jumped = (step - LEAD) // (span // 2) * (span // 2)
    first = max(episode.first, min(jumped, episode.last + 1 - span))
    rows = slice(first - episode.first, first - episode.first + span)
    rewards = steps.paid_reward[rows]
    working = Working(reading, step)
    return CreditFlow(
        step=step,
        first=first,
        rewards=rewards,
        weights=steps.weight[rows],
        values=steps.value[rows],
        film=tuple((t, episode.picture(t)) for t in _filmed(step, first, steps.reward[rows])),
        shares=tuple((s.step, s.reward, s.factor) for s in working.shares()),
        decay=working.decay,
        cuts=() if spec.estimator.whole_episodes else tuple(p.first for p in episode.pieces),
        pays_later_steps=spec.credit == "episode",
        sources=working.sums(8 if spec.gamma == 1 else 3),
        terms=tuple(working.terms()),
        clock=clock,
    )


def _filmed(step: int, first: int, rewards: np.ndarray) -> list[int]:
    """One step from each equal part: this step, or else a rewarded one, or else the middle."""
    parts = np.array_split(np.arange(len(rewards)), min(FRAMES, len(rewards)))
    paid = [part[np.abs(rewards[part]).argmax()] for part in parts]
    return [
        step if step - first in part else first + int(at if rewards[at] else part[len(part) // 2])
        for part, at in zip(parts, paid, strict=True)
    ]
