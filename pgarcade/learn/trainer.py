"""The training loop plays a batch, computes each step's weight, and follows the gradient."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pgarcade.credit import Credit, Experience, weigh
from pgarcade.credit.custom import CustomEstimator
from pgarcade.credit.leash import leashed
from pgarcade.data.records.progress import Progress
from pgarcade.data.records.steps import Batch, UpdateStats, task_reward
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import check_limits
from pgarcade.data.settings.resolve import with_recipe
from pgarcade.data.settings.spec import RunSpec, clean
from pgarcade.envs import observations
from pgarcade.learn import device, preprocessing
from pgarcade.learn.build import build_collectors, build_policy
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.log import RunLog
from pgarcade.learn.rollout import Rollout
from pgarcade.learn.undo import prepare_undo
from pgarcade.learn.update import Applied, update


class Update(NamedTuple):
    batch: Batch
    stats: UpdateStats
    rollout: Rollout


def _own_estimator(settings: RunSpec) -> CustomEstimator | None:
    if not settings.advantage:
        return None
    return CustomEstimator(settings.advantage, settings.step_timeout)


class Trainer:
    """The app, the command line and the API all train through this. It has no UI or file code."""

    def __init__(self, spec: RunSpec, info: EnvInfo, watched: bool = False) -> None:
        self.spec, self.info = spec, info
        self.settings = spec.at(0)  # the settings now in force, which can change in mid-run
        self.custom = _own_estimator(self.settings)
        self.policy = build_policy(spec, info, device.prepare(spec))
        self.optimizer = Optimizer(self.policy, spec.optimizer, spec.momentum)
        self.rng = np.random.default_rng([spec.seed])
        self.collectors = build_collectors(spec, self.policy, watched)
        self.info = replace(info, no_picture=self.collectors[0].env.info.no_picture)
        at_once = spec.lanes > 1 and device.takes_threads(spec)
        self._pool = ThreadPoolExecutor(spec.lanes) if at_once else None

        if self._pool and spec.device == "cpu" and not spec.network:
            self.optimizer.map = self._pool.map
        self.log = RunLog(self.policy, spec, info)
        self.interruptible = False  # an update is under way, and can still be undone
        self._last: np.ndarray | None = None  # the last batch's observations

    @property
    def progress(self) -> Progress:
        return self.log.progress

    def update(self) -> Update:
        """Play one batch, compute each step's weight, and update the network's parameters."""
        began = time.perf_counter()
        with self._housekeeping():
            rollout = self.play()
            self._fit_scales(rollout)
            experience, credit = self.weigh(rollout)
            applied = self.learn(rollout, credit)
        return self._enter(rollout, experience, credit, applied, began)

    def play(self) -> Rollout:
        if self.settings.batch_steps:
            usual = self.progress.episode_length
            return self.collectors[0].play_at_least(self.policy, self.settings, usual)
        length = None if self.settings.estimator.whole_episodes else self.settings.rollout
        group = self.settings.sharing
        # With two collectors, one can step its games while the network picks the other's actions.
        run = self._pool.map if self._pool else map
        return Rollout.side_by_side(
            list(run(lambda collector: collector.play(self.policy, length, group), self.collectors))
        )

    def weigh(self, rollout: Rollout) -> tuple[Experience, Credit]:
        spec, scale = self.settings, self.progress.reward_scale or 1.0
        paid = task_reward(rollout.rewards, spec)
        final_values = rollout.final_values if spec.bootstrap_limits else 0 * rollout.final_values
        experience = Experience(
            rewards=np.where(rollout.valid, paid / scale, 0.0),
            terminated=rollout.terminated,
            truncated=rollout.truncated,
            valid=rollout.valid,
            values=rollout.values,
            final_values=final_values,
            rho=self.progress.rho,
            reward_scale=scale,
        )
        if spec.kl:
            experience = leashed(experience, rollout.drift, spec.kl, spec.estimator)
        return experience, weigh(experience, spec.estimator, self._own_weights(experience, rollout))

    def learn(self, rollout: Rollout, credit: Credit) -> Applied:
        spec = self.settings.faded(self.progress.steps)
        with device.without_denormals():
            return update(self.policy, self.optimizer, rollout, credit, spec, self.rng)

    def _fit_scales(self, rollout: Rollout) -> None:
        if self.progress.updates == 0:
            self.policy.calibrate(self.policy.inputs(rollout.observations))
        if self.settings.scale_rewards:
            rewards, so_far = self._rewards(rollout), self.progress.reward_scale
            has_critic = self.settings.estimator.uses_critic
            self.progress.reward_scale = preprocessing.reward_scale(rewards, so_far, has_critic)

    def _rewards(self, rollout: Rollout) -> np.ndarray:
        return rollout.rewards.clip(-1, 1) if self.settings.clip_rewards else rollout.rewards

    def _own_weights(self, seen: Experience, rollout: Rollout) -> np.ndarray | None:
        if not self.custom:
            return None
        observed = observations.seen(rollout.observations)
        actions = self.policy.distribution.in_units(rollout.actions)
        played = seen, actions, rollout.log_prob, self.settings.gamma
        return self.custom.weights(*played, lambda at: observed[rollout.rows[at]])

    @contextlib.contextmanager
    def _housekeeping(self) -> Iterator[None]:
        """Apply any settings due at this update. If the update fails or is interrupted, undo it."""
        if any(entry["update"] == self.progress.updates for entry in self.spec.changes):
            self.adopt(self.spec.at(self.progress.updates))
        device.use_threads(self.settings)
        undo = prepare_undo(self.policy, self.optimizer, self.collectors, self.rng)
        try:
            self.interruptible = True
            # Update the inputs' running mean and scale before playing. Doing it afterwards would
            # make the policy that learns differ from the one that acted.
            if self._last is not None:
                earlier = self.progress.steps - len(self._last)
                self.policy.follow(self.policy.inputs(self._last), earlier)
            yield
            self.interruptible = False
        except BaseException:
            self.interruptible = False
            undo()
            raise

    def _enter(
        self, rollout: Rollout, seen: Experience, credit: Credit, applied: Applied, began: float
    ) -> Update:
        self._last, log = rollout.observations, self.log
        trial = self.collectors[0].try_out(self.policy, rollout, self.settings)
        log.health.examine(self.policy, rollout, trial, self.settings, self.progress.updates)
        batch = log.add_batch(self.settings, rollout, seen, credit, **applied.columns(seen.valid))
        if group := self.collectors[0].keep_group(batch, trial):
            log.add_group(group)
        stats = log.add_update(batch, applied.losses, time.perf_counter() - began)
        return Update(batch, stats, rollout)

    def change(self, settings: Mapping[str, Any]) -> None:
        """Change settings from the next update on. `spec` records when they changed."""
        now = self.progress.updates
        settings = with_recipe(clean(settings), self.spec.at(now), self.info)
        spec = self.spec.changed(now, self.progress.steps, settings)
        check_limits(spec.at(now), self.info)
        self.spec = spec

    def adopt(self, settings: RunSpec) -> None:
        if settings.advantage != self.settings.advantage:
            self.custom = _own_estimator(settings)
        if settings.plays_whole_episodes and self.log.ledger.step.any():
            self.log.ledger.abandon()
            for collector in self.collectors:
                collector.observations = collector.env.reset()
        self.settings, self.policy.half_precision = settings, settings.precision == "bfloat16"

    def close(self) -> None:
        for collector in self.collectors:
            collector.env.close()
        if self._pool:
            self._pool.shutdown(wait=False)
