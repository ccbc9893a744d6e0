"""The step at a run's playhead, as a Panel."""

from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade.credit import weigh
from pgarcade.data.records.segment import Segment
from pgarcade.data.settings.env_info import SCORING_STEPS, EnvInfo
from pgarcade.inspector.answers import answers_around
from pgarcade.inspector.history import WatchedEpisode
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_run import WatchedRun
from pgarcade.render.view import Motion, Panel

STRIP_STEPS = 120
FLASH_SECONDS = 0.45


def panel_of(
    run: WatchedRun,
    *,
    grid: bool = False,
    paused: bool = False,
    saliency: bool = False,
    reading: Reading | None = None,
    focused: bool = False,
) -> Panel | None:
    head, episode = run.playhead, run.playhead.episode
    if not episode or not run.info:
        seen = run.standing if run.info and run.info.builtin else None
        return None if run.standing is None else Panel(run.label, "", run.standing, seen=seen)
    steps, row = reading.steps if reading else episode.steps, head.row
    segment, frame = episode.locate(head.step)

    picture = episode.picture(head.step)
    seen = None if segment.seen is None else segment.seen[frame]
    note = f"update {steps.update[row]:,}"
    # In live play the last map stands for the moment that the next one takes, so as not to flicker.
    if saliency and (explained := run.saliency(of_this_step=paused)):
        seen = explained.picture
        note = f"saliency · update {explained.update:,}"
    if segment.greedy:
        note += " · greedy"
    if run.standing is not None and not paused:
        picture, seen = run.standing, run.standing if run.info.builtin else seen

    start = max(0, head.step // STRIP_STEPS * STRIP_STEPS - episode.first)
    supposed = reading.supposed if reading else None
    updated = reading and not supposed and not np.isnan(steps.ratio[row])
    after = steps.record_after[row] if updated else None
    strip = slice(start, start + STRIP_STEPS)
    crowd = segment.crowd[frame] if grid and segment.crowd is not None else None
    ranks: tuple[tuple[float, float], ...] = ()
    if crowd is not None and segment.spec.sharing > 1:
        crowd, ranks = _ranked(crowd, segment)
    pi = run.info.distribution
    return Panel(
        label=run.label,
        note=note,
        picture=picture,
        score=_score(episode, head.step, run.info.endless),
        step=head.step,
        choice=pi.show(steps.record[row], steps.action[row], after, segment.greedy),
        seen=seen,
        motion=_motion(run, run.info, episode, paused),
        values=() if np.isnan(steps.value[strip]).any() else tuple(steps.value[strip].tolist()),
        weights=tuple(np.nan_to_num(steps.weight[strip]).tolist()),
        rewards=tuple(steps.reward[strip].tolist()),
        cursor=row - start,
        crowd=crowd,
        ranks=ranks,
        answers=answers_around(segment, head.step, paused, supposed) if segment.group else None,
        focused=focused,
    )


def _motion(run: WatchedRun, info: EnvInfo, episode: WatchedEpisode, paused: bool) -> Motion:
    head, fresh_for = run.playhead, 1 if paused else max(1, round(FLASH_SECONDS * info.fps))
    recent = episode.steps.reward[max(0, head.row + 1 - fresh_for) : head.row + 1][::-1]
    ago, share = int(np.argmax(recent != 0)), 1.0 if paused else head.share
    motion = Motion(reward=float(recent[ago]), age=0.2 if paused else (ago + share) / fresh_for)
    if not info.builtin:
        return motion
    moves = head.row > 0 and run.standing is None
    before = episode.picture(head.step - 1) if moves else None
    return replace(motion, before=before, share=share, rewarded=episode.picture(head.step - ago))


def _score(episode: WatchedEpisode, step: int, endless: bool) -> float:
    if not endless:
        return episode.score(step)
    since = max(0, step // SCORING_STEPS * SCORING_STEPS - episode.first)
    return float(episode.steps.reward[since : step - episode.first + 1].sum())


def _ranked(crowd: np.ndarray, segment: Segment) -> tuple[np.ndarray, tuple[Any, ...]]:
    """The first group, from its best episode to its worst."""
    seen, size = segment.experience, min(segment.spec.sharing, len(crowd))
    returns, weights = seen.rewards.sum(axis=0), weigh(seen, segment.spec.estimator).weight[0]
    order = np.argsort(-returns[:size], kind="stable")
    return crowd[order], tuple((float(returns[i]), float(weights[i])) for i in order)


def art_of(info: EnvInfo | None) -> str:
    return info.name if info and info.builtin else ""
