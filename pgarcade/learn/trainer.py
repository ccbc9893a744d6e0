"""The one training loop: play a batch, weigh its steps, follow the gradient."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from pgarcade.credit import Credit, Experience, weigh
from pgarcade.credit.custom import CustomEstimator
from pgarcade.data.records.curves import Curves
from pgarcade.data.records.progress import Ledger, Milestone, Progress, thinned
from pgarcade.data.records.steps import Batch, Steps, UpdateStats, credit_columns
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.limits import check_limits
from pgarcade.data.settings.resolve import resolve, with_recipe
from pgarcade.data.settings.spec import EnvSettings, RunSpec, clean, only
from pgarcade.envs.catalog import describe_env, open_env
from pgarcade.learn import device, units
from pgarcade.learn.build import build_policy
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.health import HealthMonitor
from pgarcade.learn.rollout import Collector, Rollout
from pgarcade.learn.statistics import summarise
from pgarcade.learn.update import Applied, update

RHO_RATE = 0.2  # how far ρ moves towards each batch's mean reward
MILESTONE_GROWTH = 1.05  # a candidate is taken whenever the run has grown by this factor


class Update(NamedTuple):
    batch: Batch
    stats: UpdateStats
    rollout: Rollout


def plan(options: Mapping[str, Any]) -> tuple[RunSpec, EnvInfo]:
    """Look at the environment and the machine, and settle every setting."""
    given = clean(options)
    asked = EnvSettings(**only(EnvSettings, given))
    info = describe_env(asked)
    chosen = device.choose_device(given.get("device", "auto"), info)
    spec = resolve({**device.defaults_on(chosen), **given, "device": chosen}, info)
    return spec, info if spec.picture_size == asked.picture_size else describe_env(spec)


class Trainer:
    """Knows nothing of screens or files. Every way of training drives this one object."""

    def __init__(self, spec: RunSpec, info: EnvInfo, watched: bool = False) -> None:
        self.spec, self.info = spec, info
        self.settings = spec.at(0)  # those in force
        self.custom = CustomEstimator(self.settings.advantage) if self.settings.advantage else None
        self.policy = build_policy(spec, info, device.prepare(spec))
        self.optimizer = Optimizer(self.policy, spec.optimizer, spec.momentum)
        self.rng = np.random.default_rng([spec.seed])
        copies, threads = spec.envs // spec.lanes, max(1, spec.latest.threads // spec.lanes)
        self.collectors = [
            Collector(
                open_env(spec, copies, watched and collector == 0, threads),
                [spec.seed, 1 + collector],
            )
            for collector in range(spec.lanes)
        ]
        self.info = replace(info, no_picture=self.collectors[0].env.info.no_picture)
        at_once = spec.lanes > 1 and device.takes_threads(spec)
        self._pool = ThreadPoolExecutor(spec.lanes) if at_once else None

        self.progress, self.curves = Progress(), Curves()
        self.ledger = Ledger(spec.envs, info.endless)
        self.health = HealthMonitor(info)
        self.interruptible = False  # an update is under way, and can still be undone
        self.milestones = [self.milestone()]
        self._last: Tensor | None = None  # the last batch's observations

    def update(self) -> Update:
        started = time.perf_counter()
        self._apply_changes()
        spec = self.settings.faded(self.progress.steps)
        with self._all_or_nothing():
            self._follow_inputs()
            rollout = self.play()
            self._fit_units(rollout)
            experience, credit = self.weigh(rollout)
            with device.without_denormals():
                applied = update(self.policy, self.optimizer, rollout, credit, spec, self.rng)
        self._last = rollout.observations
        self.health.try_out(self.policy, rollout, spec, self.progress.updates)
        batch = self.record(rollout, experience, credit, applied)
        return Update(batch, self._count(batch, applied, time.perf_counter() - started), rollout)

    def play(self) -> Rollout:
        if self.settings.batch_steps:
            usual = self.progress.episode_length
            return self.collectors[0].play_at_least(self.policy, self.settings, usual)
        length = None if self.settings.estimator.whole_episodes else self.settings.rollout
        group = self.settings.sharing
        # With two lanes, one collector's emulators run while the other's actions are being chosen.
        run = self._pool.map if self._pool else map
        return Rollout.side_by_side(
            list(run(lambda collector: collector.play(self.policy, length, group), self.collectors))
        )

    def _follow_inputs(self) -> None:
        """Before acting, so that the policy that learns is exactly the one that acted."""
        if self._last is not None:
            self.policy.follow(self._last, self.progress.steps - len(self._last))

    def _fit_units(self, rollout: Rollout) -> None:
        if self.progress.updates == 0:
            self.policy.calibrate(rollout.observations)
        if self.settings.scale_rewards:
            self.progress.reward_scale = units.reward_scale(
                self._rewards(rollout),
                self.progress.reward_scale,
                self.settings.estimator.uses_critic,
            )

    def _rewards(self, rollout: Rollout) -> np.ndarray:
        return rollout.rewards.clip(-1, 1) if self.settings.clip_rewards else rollout.rewards

    def weigh(self, rollout: Rollout) -> tuple[Experience, Credit]:
        spec, scale = self.settings, self.progress.reward_scale or 1.0
        paid = (self._rewards(rollout) + spec.reward_offset) / scale
        experience = Experience(
            rewards=np.where(rollout.valid, paid, 0.0),
            terminated=rollout.terminated,
            truncated=rollout.truncated,
            valid=rollout.valid,
            values=rollout.values,
            final_values=rollout.final_values
            if spec.bootstrap_limits
            else 0 * rollout.final_values,
            rho=self.progress.rho,
            reward_scale=scale,
        )
        return experience, weigh(experience, spec.estimator, self._own_weights(experience, rollout))

    def _own_weights(self, seen: Experience, rollout: Rollout) -> np.ndarray | None:
        if not self.custom:
            return None
        observed = self.policy.seen(rollout.observations).numpy(force=True)
        actions = self.policy.distribution.in_units(rollout.actions)
        return self.custom.weights(
            seen,
            actions,
            rollout.log_prob,
            self.settings.gamma,
            lambda at: observed[rollout.rows[at]],
        )

    def record(
        self, rollout: Rollout, seen: Experience, credit: Credit, applied: Applied | None = None
    ) -> Batch:
        episode, step, returns = self.ledger.enter(rollout.rewards, seen.ended, seen.valid)
        self.progress.add_returns(returns)
        used = np.full((4, *step.shape), np.nan)
        if applied:
            used[:3, seen.valid] = applied.ratio, applied.weight, applied.pushes
        steps = Steps(
            update=np.full(step.shape, self.progress.updates),
            episode=episode,
            step=step,
            parameters=rollout.parameters,
            action=rollout.actions,
            log_prob=rollout.log_prob,
            entropy=self.policy.distribution.entropy(rollout.parameters),
            reward=rollout.rewards,
            paid_reward=seen.rewards,
            reward_scale=np.full(step.shape, seen.reward_scale),
            end=seen.terminated + 2 * seen.truncated,
            gamma=np.full(step.shape, self.settings.gamma),
            **credit_columns(credit),
            ratio=used[0],
            applied_weight=used[1],
            pushes=used[2],
            parameters_after=np.full_like(rollout.parameters, np.nan),
            log_prob_after=used[3],
        )
        return Batch(steps, self.settings, seen, returns)

    def _count(self, batch: Batch, applied: Applied, seconds: float) -> UpdateStats:
        progress, steps = self.progress, len(applied.weight)
        progress.updates += 1
        progress.steps += steps
        progress.seconds += seconds
        if batch.spec.plays_whole_episodes:
            progress.episode_length = steps / batch.experience.valid.shape[1]
        mean_reward = float(batch.experience.rewards.sum() / steps)
        progress.rho += max(RHO_RATE, 1 / progress.updates) * (mean_reward - progress.rho)
        if progress.steps_to_goal is None and progress.has_reached(self.info.goal):
            progress.steps_to_goal = progress.steps
        stats = summarise(batch, progress, applied.losses)
        self.curves.add(stats)
        self.health.judge(stats.entropy, self.curves.mean)
        if self.milestone_is_due():
            self.keep_milestone()
        return stats

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """If an update is interrupted or fails, the run stands as the last one left it."""
        tensors = [self.optimizer.theta, *self.optimizer.moments.values(), *self.policy.buffers()]
        streams = [
            each.bit_generator
            for each in (self.rng, *(collector.rng for collector in self.collectors))
        ]
        values, luck = [each.clone() for each in tensors], [each.state for each in streams]
        games = [collector.env.state() for collector in self.collectors]
        try:
            self.interruptible = True
            yield
            self.interruptible = False
        except BaseException:
            self.interruptible = False
            for tensor, value in zip(tensors, values, strict=True):
                tensor.copy_(value)
            for stream, state in zip(streams, luck, strict=True):
                stream.state = state
            for collector, game in zip(self.collectors, games, strict=True):
                if game:
                    collector.observations = collector.env.restore(game)
            raise

    def change(self, settings: Mapping[str, Any]) -> None:
        """Change settings from the next update on. The run's spec remembers when."""
        now = self.progress.updates
        settings = with_recipe(clean(settings), self.spec.at(now), self.info)
        spec = self.spec.changed(now, self.progress.steps, settings)
        check_limits(spec.at(now), self.info)
        self.spec = spec

    def _apply_changes(self) -> None:
        if any(entry["update"] == self.progress.updates for entry in self.spec.changes):
            self.adopt(self.spec.at(self.progress.updates))
        device.use_threads(self.settings)

    def adopt(self, settings: RunSpec) -> None:
        if settings.advantage != self.settings.advantage:
            self.custom = CustomEstimator(settings.advantage) if settings.advantage else None
        if settings.plays_whole_episodes and self.ledger.step.any():
            self.ledger.abandon()
            for collector in self.collectors:
                collector.observations = collector.env.reset()
        self.settings, self.policy.half_precision = settings, settings.precision == "bfloat16"

    def milestone_is_due(self) -> bool:
        return self.progress.steps >= MILESTONE_GROWTH * self.milestones[-1].steps

    def keep_milestone(self) -> None:
        self.milestones = thinned([*self.milestones, self.milestone()], self.curves.mean)

    def milestone(self) -> Milestone:
        now = self.progress
        figures = (now.updates, now.steps, now.episodes, now.mean_return)
        return Milestone(*figures, self.health.healthy, self.policy.arrays())

    def close(self) -> None:
        for collector in self.collectors:
            collector.env.close()
        if self._pool:
            self._pool.shutdown(wait=False)
