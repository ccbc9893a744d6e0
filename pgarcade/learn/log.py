"""A run's housekeeping: its counts, curves, health and milestones. None of it is the method."""

from dataclasses import replace

import numpy as np

from pgarcade.credit import effective_sample_size, is_clipped, kl_divergence
from pgarcade.credit.estimator import Credit, Experience
from pgarcade.data.records.curves import Curves
from pgarcade.data.records.group import Group
from pgarcade.data.records.progress import Ledger, Milestone, Progress, thinned
from pgarcade.data.records.steps import Batch, ReuseStats, Steps, UpdateStats
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.applied import MeanLoss
from pgarcade.learn.health import HealthMonitor
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Rollout

RATIO_BINS = 21  # odd, so that a ratio of 1 falls in the middle of the middle bin
RHO_RATE = 0.2  # how far ρ moves towards each batch's mean reward
MILESTONE_GROWTH = 1.05  # a candidate is taken whenever the run has grown by this factor


class RunLog:
    def __init__(self, policy: Policy, spec: RunSpec, info: EnvInfo) -> None:
        self._policy = policy
        self._goal = info.goal
        self.progress = Progress()
        self.curves = Curves()
        self.ledger = Ledger(spec.envs, info.endless)
        self.health = HealthMonitor(info)
        self.group: Group | None = None  # of a language model's latest batch
        self.milestones = [self.milestone()]
        # In a maze, how long an episode lasts tells whether it was won.
        self._short_episodes_mislead = info.paintable and not info.endless
        self._wait_for_long_episodes()

    def add_batch(
        self, spec: RunSpec, rollout: Rollout, seen: Experience, credit: Credit, **more: np.ndarray
    ) -> Batch:
        """Make the table of a batch's steps. `more` holds any further columns of it."""
        episode, step, returns = self.ledger.enter(rollout.rewards, seen.ended, seen.valid)
        if rollout.unscored is not None and not spec.endless:
            is_unscored = rollout.unscored.T[seen.ended.T]  # copy by copy, as the returns are
            returns = np.array(returns)[~is_unscored].tolist()
        self.progress.add_returns(returns)
        if rollout.ref_log_prob is not None:
            more["ref_log_prob"] = rollout.ref_log_prob
        steps = Steps.of(
            seen,
            credit,
            spec,
            update=np.full(step.shape, self.progress.updates),
            episode=episode,
            step=step,
            record=rollout.records,
            action=rollout.actions,
            log_prob=rollout.log_prob,
            entropy=rollout.entropy,
            reward=rollout.rewards,
            **more,
        )
        return Batch(steps, spec, seen, returns)

    def add_update(self, batch: Batch, loss: MeanLoss, seconds: float) -> UpdateStats:
        progress = self.progress
        valid = batch.experience.valid
        steps = int(valid.sum())
        progress.updates += 1
        progress.steps += steps
        progress.seconds += seconds
        if batch.spec.plays_whole_episodes:
            progress.episode_length = steps / valid.shape[1]

        # ρ is the average reward a step. Over the first few batches it is their plain mean.
        mean_reward = float(batch.experience.rewards.sum() / steps)
        rate = max(RHO_RATE, 1 / progress.updates)
        progress.rho += rate * (mean_reward - progress.rho)

        self._stop_waiting_if_all_have_ended()
        if progress.steps_to_goal is None and progress.has_reached(self._goal):
            progress.steps_to_goal = progress.steps
        stats = _summarise(batch, progress, loss)
        self.curves.add(stats)
        self.health.judge(stats.entropy, self.curves.mean)
        if self.milestone_is_due():
            self.keep_milestone()
        return stats

    def aim_at(self, info: EnvInfo) -> None:
        """Hold the run to the goal of the rules now in force."""
        self._goal = info.goal
        self.health.info = info

    def begin_new_rules(self) -> None:
        """The scores so far, and the episodes under way, belong to another game."""
        self.ledger.abandon()
        self.progress.recent = []
        self.progress.steps_to_goal = None
        self.health.excuse()
        self._wait_for_long_episodes()

    def _wait_for_long_episodes(self) -> None:
        if self._short_episodes_mislead:
            self.progress.waiting_since = self.progress.steps

    def _stop_waiting_if_all_have_ended(self) -> None:
        since = self.progress.waiting_since
        if since is not None and not self.ledger.has_episode_of(self.progress.steps - since):
            self.progress.waiting_since = None

    def add_group(self, group: Group) -> None:
        """It belongs to the milestone whose policy wrote it. The newest has the latest."""
        self.group = group
        if self.milestones[-1].updates == self.progress.updates:
            self.milestones[-1] = replace(self.milestones[-1], group=group)

    def milestone_is_due(self) -> bool:
        return self.progress.steps >= MILESTONE_GROWTH * self.milestones[-1].steps

    def keep_milestone(self) -> None:
        self.milestones = thinned([*self.milestones, self.milestone()], self.curves.mean)

    def milestone(self) -> Milestone:
        now = self.progress
        return Milestone(
            updates=now.updates,
            steps=now.steps,
            episodes=now.episodes,
            mean_return=now.mean_return,
            healthy=self.health.healthy,
            weights=self._policy.arrays(),
            group=self.group,
        )


def _summarise(batch: Batch, progress: Progress, loss: MeanLoss) -> UpdateStats:
    spec = batch.spec
    steps = batch.steps
    kl = float((steps.log_prob - steps.ref_log_prob).sum(axis=0).mean())  # NaN for a game
    is_scored = batch.returns and progress.waiting_since is None
    return UpdateStats(
        updates=progress.updates,
        steps=progress.steps,
        episodes=progress.episodes,
        mean_return=progress.mean_return,
        batch_return=float(np.mean(batch.returns)) if is_scored else np.nan,
        seconds=progress.seconds,
        entropy=float(steps.entropy[batch.experience.valid].mean()),
        policy_loss=loss.policy,
        entropy_loss=loss.entropy,
        critic_loss=loss.critic if spec.estimator.uses_critic else None,
        rho=batch.experience.rho if spec.credit == "differential" else None,
        reuse=None if spec.on_policy or spec.frozen else _reuse(batch),
        steps_to_goal=progress.steps_to_goal,
        kl=None if np.isnan(kl) else kl,
    )


def _reuse(batch: Batch) -> ReuseStats:
    valid = batch.experience.valid
    ratio = batch.steps.ratio[valid]
    unleashed_weight = (batch.steps.weight - batch.steps.leash)[valid]
    ordered = np.sort(ratio)
    tail = len(ratio) // 20  # 5% of the steps
    bins = np.minimum(ratio * (RATIO_BINS / 2), RATIO_BINS - 1).astype(np.int64)
    return ReuseStats(
        ratio_low=float(ordered[tail]),
        ratio_high=float(ordered[-1 - tail]),
        histogram=tuple(np.bincount(bins, minlength=RATIO_BINS).tolist()),
        effective_share=effective_sample_size(ratio) / len(ratio),
        kl=kl_divergence(ratio),
        clip_fraction=float(is_clipped(ratio, unleashed_weight, batch.spec.clip).mean()),
    )
