"""The step at a run's playhead, as a Panel."""

import numpy as np

from pgarcade.playback.history import Episode
from pgarcade.playback.watched import Reel
from pgarcade.settings.env_info import SCORING_STEPS
from pgarcade.view.view import Panel

STRIP_STEPS = 120
FLASH_SECONDS = 0.35


def panel_of(
    reel: Reel,
    *,
    own: bool = True,
    grid: bool = False,
    paused: bool = False,
    saliency: bool = False,
    weights: np.ndarray | None = None,
    focused: bool = False,
) -> Panel | None:
    head, episode = reel.playhead, reel.playhead.episode
    if not episode or not reel.info:
        return None if reel.standing is None else Panel(reel.label, "", reel.standing)
    steps, row = episode.steps, head.row
    segment, frame = episode.locate(head.step)

    film = segment.own if own and segment.own is not None and not saliency else segment.seen
    picture = None if film is None else film[frame]
    note = f"update {steps.update[row]:,}"
    explained = reel.saliency if saliency else None
    # In live play the last map stands for the moment that the next one takes, so as not to flicker.
    if explained and (explained.where == (episode.number, head.step) or not paused):
        picture = explained.picture
        note = f"saliency · update {explained.update:,}"
    if reel.standing is not None and not paused:
        picture = reel.standing

    fresh_for = 1 if paused else max(1, round(FLASH_SECONDS * reel.info.fps))
    recent = steps.reward[max(0, row + 1 - fresh_for) : row + 1][::-1]
    age = int(np.argmax(recent != 0))
    start = max(0, head.step // STRIP_STEPS * STRIP_STEPS - episode.first)
    after = steps.probs_after[row]
    strip = slice(start, start + STRIP_STEPS)
    return Panel(
        label=reel.label,
        note=note,
        picture=picture,
        score=_score(episode, head.step, reel.info.endless),
        step=head.step,
        probs=tuple(np.exp(steps.log_probs[row]).tolist()),
        after=tuple(after.tolist()) if paused and not np.isnan(after).any() else (),
        action=int(steps.action[row]),
        flash=float(recent[age]),
        flash_strength=1 - age / fresh_for,
        weights=tuple(
            np.nan_to_num((steps.weight if weights is None else weights)[strip]).tolist()
        ),
        rewards=tuple(steps.reward[strip].tolist()),
        cursor=row - start,
        crowd=segment.crowd[frame] if grid and segment.crowd is not None else None,
        focused=focused,
    )


def _score(episode: Episode, step: int, endless: bool) -> float:
    if not endless:
        return episode.score(step)
    since = max(0, step // SCORING_STEPS * SCORING_STEPS - episode.first)
    return float(episode.steps.reward[since : step - episode.first + 1].sum())
