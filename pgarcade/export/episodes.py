"""One episode of a saved policy, played out in this process."""

import contextlib
from collections.abc import Iterator

import numpy as np

from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.records.steps import Batch, Steps
from pgarcade.data.settings.env_info import SCORING_STEPS
from pgarcade.data.settings.limits import MAX_EPISODE_STEPS
from pgarcade.learn.replay import Replayer
from pgarcade.learn.rollout import Rollout
from pgarcade.runs.store.table import step_table


def episode_limit(run: Snapshot) -> int:
    return SCORING_STEPS if run.info.endless else MAX_EPISODE_STEPS


def batches(
    replayer: Replayer, milestone: int, seed: int, greedy: bool, most_steps: int
) -> Iterator[tuple[Batch, Rollout]]:
    replayer.begin(milestone, seed, greedy)
    while True:
        batch, rollout = replayer.advance()
        yield batch, rollout
        if batch.experience.ended[:, 0].any() or batch.steps.step[-1, 0] + 1 >= most_steps:
            return


def episode_table(run: Snapshot, milestone: int, seed: int, greedy: bool) -> dict[str, np.ndarray]:
    with contextlib.closing(Replayer(run, watched=False)) as replayer:
        played = batches(replayer, milestone, seed, greedy, episode_limit(run))
        steps = Steps.join([batch.of_copy(0) for batch, _ in played])
        return step_table(steps[steps.by_episode()[0]][: episode_limit(run)], replayer.trainer.info)
