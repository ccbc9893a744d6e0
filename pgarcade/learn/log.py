"""The figures that describe one update."""

import numpy as np

from pgarcade.credit import effective_sample_size, is_clipped, kl_divergence
from pgarcade.data.records.progress import Progress
from pgarcade.data.records.steps import Batch, ReuseStats, UpdateStats

RATIO_BINS = 21  # odd, so that a ratio of 1 falls in the middle of the middle bin


def summarise(batch: Batch, progress: Progress, losses: list[float]) -> UpdateStats:
    spec = batch.spec
    return UpdateStats(
        updates=progress.updates,
        steps=progress.steps,
        episodes=progress.episodes,
        mean_return=progress.mean_return,
        batch_return=float(np.mean(batch.returns)) if batch.returns else np.nan,
        seconds=progress.seconds,
        entropy=float(batch.steps.entropy[batch.experience.valid].mean()),
        policy_loss=losses[0],
        entropy_loss=losses[1],
        critic_loss=losses[2] if spec.estimator.uses_critic else None,
        rho=batch.experience.rho if spec.credit == "differential" else None,
        reuse=None if spec.on_policy else _reuse(batch),
        steps_to_goal=progress.steps_to_goal,
    )


def _reuse(batch: Batch) -> ReuseStats:
    valid = batch.experience.valid
    ratio = batch.steps.ratio[valid]
    ordered = np.sort(ratio)
    bins = np.minimum(ratio * (RATIO_BINS / 2), RATIO_BINS - 1).astype(np.int64)
    return ReuseStats(
        ratio_low=float(ordered[len(ratio) // 20]),
        ratio_high=float(ordered[-1 - len(ratio) // 20]),
        histogram=tuple(np.bincount(bins, minlength=RATIO_BINS).tolist()),
        effective_share=effective_sample_size(ratio) / len(ratio),
        kl=kl_divergence(ratio),
        clip_fraction=float(is_clipped(ratio, batch.steps.weight[valid], batch.spec.clip).mean()),
    )
