"""The training loop: play a batch, compute each step's weight, and follow the gradient."""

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
from pgarcade.envs.live_rules import info_under, new_rules, rules_of
from pgarcade.learn import device, preprocessing
from pgarcade.learn.applied import Applied
from pgarcade.learn.collector import Collector
from pgarcade.learn.domain import domain_of
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.log import RunLog
from pgarcade.learn.rollout import Rollout
from pgarcade.learn.samples import Samples
from pgarcade.learn.undo import prepare_undo
from pgarcade.learn.update import update


class Update(NamedTuple):
    batch: Batch  # the table of its steps
    stats: UpdateStats
    rollout: Rollout


class Trainer:
    """The app, the command line and the API all train through this. It has no UI or file code."""

    def __init__(self, spec: RunSpec, info: EnvInfo, watched: bool = False) -> None:
        self.spec = spec  # the whole run, with its changes
        self.settings = spec.at(0)  # the settings now in force
        self.rng = np.random.default_rng([spec.seed])  # it shuffles the minibatches
        self.custom = _own_estimator(self.settings)

        domain = domain_of(info)
        self.policy = domain.build_policy(spec, info, device.prepare(spec))
        self.optimizer = Optimizer(self.policy, spec.optimizer, spec.momentum)
        self.collectors = domain.build_collectors(spec, self.policy, watched)
        no_picture = self.collectors[0].env.info.no_picture
        self.info = info_under(self.settings, replace(info, no_picture=no_picture))
        self._threads = self._start_threads()

        self.log = RunLog(self.policy, spec, self.info)
        self.interruptible = False  # an update is under way, and can still be undone
        self._last_observations: np.ndarray | None = None

    @property
    def progress(self) -> Progress:
        return self.log.progress

    def update(self) -> Update:
        """Play one batch, compute each step's weight, and update the network's parameters."""
        began = time.perf_counter()
        self._apply_changes_due()
        with self._undone_on_failure():
            self._follow_inputs()
            rollout = self.play()
            self._fit_scales(rollout)
            experience, credit = self.weigh(rollout)
            applied = self.learn(rollout, credit)
        batch = self._record(rollout, experience, credit, applied)
        stats = self.log.add_update(batch, applied.mean_loss(), time.perf_counter() - began)
        return Update(batch, stats, rollout)

    def play(self) -> Rollout:
        settings = self.settings
        if settings.batch_steps:
            usual_length = self.progress.episode_length
            return self.collectors[0].play_at_least(self.policy, settings, usual_length)

        length = None if settings.estimator.whole_episodes else settings.rollout

        def play_lane(collector: Collector) -> Rollout:
            return collector.play(self.policy, length, group=settings.sharing)

        if self._threads and settings.lanes > 1:
            # One lane can step its games while the network picks another's actions.
            rollouts = self._threads.map(play_lane, self.collectors)
        else:
            rollouts = map(play_lane, self.collectors)
        return Rollout.side_by_side(list(rollouts))

    def weigh(self, rollout: Rollout) -> tuple[Experience, Credit]:
        """Return what the estimator was given, and the weights that it made of that."""
        settings = self.settings
        scale = self.progress.reward_scale or 1.0
        paid = task_reward(rollout.rewards, settings) / scale
        final_values = rollout.final_values
        if not settings.bootstrap_limits:
            final_values = np.zeros_like(final_values)
        experience = Experience(
            rewards=np.where(rollout.valid, paid, 0.0),
            terminated=rollout.terminated,
            truncated=rollout.truncated,
            valid=rollout.valid,
            values=rollout.values,
            final_values=final_values,
            rho=self.progress.rho,
            reward_scale=scale,
        )
        if settings.kl:
            experience = leashed(experience, rollout.drift, settings.kl, settings.estimator)
        own_weights = self._own_weights(experience, rollout)
        return experience, weigh(experience, settings.estimator, own_weights)

    def learn(self, rollout: Rollout, credit: Credit) -> Applied:
        if self.settings.frozen:
            return Applied()
        settings = self.settings.faded(self.progress.steps)
        batch = Samples.of(rollout, credit, self.policy, settings)
        with device.without_denormals(), device.backward_on_this_thread():
            return update(self.policy, self.optimizer, batch, settings, self.rng)

    def change(self, settings: Mapping[str, Any]) -> None:
        """Change settings from the next update on. `spec` records when they changed."""
        now = self.progress.updates
        in_force = self.spec.at(now)
        settings = with_recipe(clean(settings), in_force, self.info)
        if "env_args" in settings:
            settings["env_args"] = new_rules(in_force, settings["env_args"])
        spec = self.spec.changed(now, self.progress.steps, settings)
        check_limits(spec.at(now), self.info)
        self.spec = spec

    def adopt(self, settings: RunSpec) -> None:
        """Put these settings in force, between two batches."""
        if settings.advantage != self.settings.advantage:
            self.custom = _own_estimator(settings)
        if settings.env_args != self.settings.env_args:
            self.put_rules_in_force(settings)
        is_in_mid_episode = self.log.ledger.step.any()
        if settings.plays_whole_episodes and is_in_mid_episode:
            self.log.ledger.abandon()
            for collector in self.collectors:
                collector.observations = collector.env.reset()
        self.policy.half_precision = settings.precision == "bfloat16"
        self.settings = settings

    def put_rules_in_force(self, settings: RunSpec) -> None:
        for collector in self.collectors:
            collector.env.change_rules(rules_of(settings).values())
        self.info = info_under(settings, self.info)
        self.log.aim_at(self.info)
        self.settings = replace(self.settings, env_args=settings.env_args)

    def close(self) -> None:
        for collector in self.collectors:
            collector.env.close()
        if self._threads:
            self._threads.shutdown(wait=False)

    def _start_threads(self) -> ThreadPoolExecutor | None:
        """Where a run has several cores, these play its lanes and, on a CPU, share its gradient."""
        spec = self.spec
        cores = device.cores_for(spec, self.info)
        if cores == 1 or not device.takes_threads(spec):
            return None
        threads = ThreadPoolExecutor(cores)
        if spec.device == "cpu" and not spec.network:
            self.optimizer.share_among(threads, cores)
        return threads

    def _apply_changes_due(self) -> None:
        now = self.progress.updates
        if any(change["update"] == now for change in self.spec.changes):
            self.adopt(self.spec.at(now))
        if self.spec.rules_change_at(now):
            # Every copy starts again, so that no episode is paid under two sets of rules.
            self.log.begin_new_rules()
            for lane, collector in enumerate(self.collectors):
                # NumPy ignores a last 0, so at update 0 this is the seed that the lane began with.
                collector.reseed([self.spec.seed, 1 + lane, now])
        device.use_threads(self.settings)

    @contextlib.contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """An error or Ctrl-C puts the run back as its last update left it."""
        undo = prepare_undo(self.policy, self.optimizer, self.collectors, self.rng)
        try:
            self.interruptible = True
            yield
            self.interruptible = False
        except BaseException:
            self.interruptible = False
            undo()
            raise

    def _follow_inputs(self) -> None:
        """Bring the inputs' running mean and scale up to date with the last batch.

        This comes before playing. Afterwards, it would make the policy that learns differ from the
        one that acted.
        """
        if self._last_observations is not None and not self.settings.frozen:
            earlier_steps = self.progress.steps - len(self._last_observations)
            self.policy.follow(self.policy.inputs(self._last_observations), earlier_steps)

    def _fit_scales(self, rollout: Rollout) -> None:
        if self.progress.updates == 0:
            self.policy.calibrate(self.policy.inputs(rollout.observations))
        if not self.settings.scale_rewards:
            return
        rewards = rollout.rewards
        if self.settings.clip_rewards:
            rewards = rewards.clip(-1, 1)
        self.progress.reward_scale = preprocessing.reward_scale(
            rewards,
            so_far=self.progress.reward_scale,
            has_critic=self.settings.estimator.uses_critic,
        )

    def _own_weights(self, experience: Experience, rollout: Rollout) -> np.ndarray | None:
        """The weights from a student's function, if the run has one."""
        if not self.custom:
            return None
        seen = observations.seen(rollout.observations)
        return self.custom.weights(
            experience,
            actions=self.policy.distribution.in_units(rollout.actions),
            log_prob=rollout.log_prob,
            gamma=self.settings.gamma,
            observations=lambda steps: seen[rollout.rows[steps]],
        )

    def _record(
        self, rollout: Rollout, experience: Experience, credit: Credit, applied: Applied
    ) -> Batch:
        """Check that the update did no harm, and enter its steps in the log."""
        self._last_observations = rollout.observations
        collector = self.collectors[0]
        trial = collector.try_out(self.policy, rollout, self.settings)
        theta = self.optimizer.theta
        self.log.health.examine(theta, trial, self.settings, update=self.progress.updates)
        columns = applied.columns(rollout.valid)
        batch = self.log.add_batch(self.settings, rollout, experience, credit, **columns)
        group = collector.keep_group(batch, trial)
        if group:
            self.log.add_group(group)
        return batch


def _own_estimator(settings: RunSpec) -> CustomEstimator | None:
    if not settings.advantage:
        return None
    return CustomEstimator(settings.advantage, settings.step_timeout)
