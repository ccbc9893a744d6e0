"""One step's credit as a picture: where it comes from, and how it becomes a weight."""

import numpy as np

from pgarcade.errors import UsageError
from pgarcade.playback import explain
from pgarcade.playback.reading import Reading
from pgarcade.text import number
from pgarcade.view.figures import CreditFlow, Term

SPAN = 60  # steps on show
LEAD = 12  # of them, before the step
FRAMES = 7
CREDIT_NAMES = {"episode": "whole return", "to-go": "reward-to-go"}


def flow(reading: Reading, step: int, clock: float = 0.0) -> CreditFlow:
    episode, spec, steps = reading.episode, reading.spec_at(step), reading.steps
    if np.isnan(steps.weight[step - episode.first]):
        raise UsageError("No estimator weighed these moves: they were played by hand.")
    span = 2 * SPAN if spec.credit == "episode" or spec.gamma > 0.95 else SPAN
    # The window moves in jumps, so that the picture stands still while the step moves across it.
    first = max(
        episode.first, min((step - LEAD) // (span // 2) * (span // 2), episode.last + 1 - span)
    )
    rows = slice(first - episode.first, first - episode.first + span)
    rewards = steps.paid_reward[rows]
    scale = steps.reward_scale[step - episode.first]
    units = f"rewards ÷ {scale:.4g} · " * bool(scale != 1)
    return CreditFlow(
        step=step,
        first=first,
        rewards=rewards,
        weights=steps.weight[rows],
        film=tuple((t, picture(reading, t)) for t in _filmed(step, first, steps.reward[rows])),
        shares=tuple((s.step, s.reward, s.factor) for s in explain.shares(reading, step)[0]),
        decay=spec.gamma * (1 if spec.estimator.whole_episodes else spec.lam),
        cuts=() if spec.estimator.whole_episodes else tuple(p.first for p in episode.pieces),
        pays_later_steps=spec.credit == "episode",
        sources=tuple(
            units + each for each in explain.sources(reading, step, 8 if spec.gamma == 1 else 3)
        ),
        terms=tuple(terms(reading, step)),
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


def picture(reading: Reading, step: int) -> np.ndarray | None:
    segment, row = reading.episode.locate(step)
    frames = segment.seen if segment.own is None else segment.own
    return None if frames is None else frames[row]


def terms(reading: Reading, step: int) -> list[Term]:
    spec, steps, row = reading.spec_at(step), reading.steps, step - reading.episode.first

    def term(symbol: str, column: str, name: str, role: str = "muted") -> Term:
        return Term(symbol, number(getattr(steps, column)[row], 3), name, role, column)

    name = "your function" if spec.advantage else CREDIT_NAMES.get(spec.credit, "what followed")
    parts = [term(explain.credit_symbol(spec), "credit", name, "text")]
    if spec.baseline != "none" and not spec.advantage:
        symbol, name = ("V", "what V expected") if spec.baseline == "critic" else ("b", "baseline")
        parts += [Term("−"), term(symbol, "baseline", name)]
    if spec.normalize:
        if spec.baseline != "group":
            parts += [Term("−"), term("μ", "shift", "batch mean")]
        parts = [Term("("), *parts, Term(") /"), term("σ", "scale", "spread")]
    name = "what-if weight" if reading.supposed else "weight"
    return [*parts, Term("="), term("w", "weight", name, "accent")]
