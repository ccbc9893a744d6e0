"""The step at a run's playhead, as a Panel."""

import numpy as np

from pgarcade.credit import weigh
from pgarcade.data.records.segment import Segment
from pgarcade.data.settings.env_info import SCORING_STEPS
from pgarcade.inspector.history import WatchedEpisode
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.view import Panel
from pgarcade.text import number, score

STRIP_STEPS = 120
FLASH_SECONDS = 0.35


def panel_of(
    run: WatchedRun,
    *,
    own: bool = True,
    grid: bool = False,
    paused: bool = False,
    saliency: bool = False,
    reading: Reading | None = None,
    focused: bool = False,
) -> Panel | None:
    head, episode = run.playhead, run.playhead.episode
    if not episode or not run.info:
        return None if run.standing is None else Panel(run.label, "", run.standing)
    steps, row = reading.steps if reading else episode.steps, head.row
    segment, frame = episode.locate(head.step)

    frames = segment.own if own and segment.own is not None and not saliency else segment.seen
    picture = None if frames is None else frames[frame]
    note = f"update {steps.update[row]:,}"
    # In live play the last map stands for the moment that the next one takes, so as not to flicker.
    if saliency and (explained := run.saliency(of_this_step=paused)):
        picture = explained.picture
        note = f"saliency · update {explained.update:,}"
    if segment.greedy:
        note += " · greedy"
    if run.standing is not None and not paused:
        picture = run.standing

    fresh_for = 1 if paused else max(1, round(FLASH_SECONDS * run.info.fps))
    recent = steps.reward[max(0, row + 1 - fresh_for) : row + 1][::-1]
    age = int(np.argmax(recent != 0))
    start = max(0, head.step // STRIP_STEPS * STRIP_STEPS - episode.first)
    updated = reading and not reading.supposed and not np.isnan(steps.ratio[row])
    after = steps.record_after[row] if updated else None
    strip = slice(start, start + STRIP_STEPS)
    crowd = segment.crowd[frame] if grid and segment.crowd is not None else None
    ranks: tuple[str, ...] = ()
    if crowd is not None and segment.spec.sharing > 1:
        crowd, ranks = _ranked(crowd, segment)
    return Panel(
        label=run.label,
        note=note,
        picture=picture,
        score=_score(episode, head.step, run.info.endless),
        step=head.step,
        choice=run.info.distribution.show(
            steps.record[row], steps.action[row], after, segment.greedy
        ),
        flash=float(recent[age]),
        flash_strength=1 - age / fresh_for,
        weights=tuple(np.nan_to_num(steps.weight[strip]).tolist()),
        rewards=tuple(steps.reward[strip].tolist()),
        cursor=row - start,
        crowd=crowd,
        ranks=ranks,
        focused=focused,
    )


def _score(episode: WatchedEpisode, step: int, endless: bool) -> float:
    if not endless:
        return episode.score(step)
    since = max(0, step // SCORING_STEPS * SCORING_STEPS - episode.first)
    return float(episode.steps.reward[since : step - episode.first + 1].sum())


def _ranked(crowd: np.ndarray, segment: Segment) -> tuple[np.ndarray, tuple[str, ...]]:
    """The first group, from its best episode to its worst."""
    seen, size = segment.experience, min(segment.spec.sharing, len(crowd))
    returns, weights = seen.rewards.sum(axis=0), weigh(seen, segment.spec.estimator).weight[0]
    order = np.argsort(-returns[:size], kind="stable")
    return crowd[order], tuple(f"R {score(returns[i])}\tw {number(weights[i], 1)}" for i in order)
