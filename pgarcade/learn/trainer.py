"""The one training loop: play a batch, weigh its steps, follow the gradient."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from pgarcade.credit import Credit, Experience, weigh
from pgarcade.credit.custom import CustomEstimator
from pgarcade.envs.catalog import describe_env, open_env
from pgarcade.errors import DivergedError
from pgarcade.learn import device
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.policy import build_policy
from pgarcade.learn.rollout import Lane, Rollout
from pgarcade.learn.statistics import summarise
from pgarcade.learn.update import Applied, learn
from pgarcade.records.progress import Curve, Ledger, Milestone, Progress, thinned
from pgarcade.records.steps import Batch, UpdateStats, entropy
from pgarcade.settings.env_info import EnvInfo
from pgarcade.settings.limits import check_limits
from pgarcade.settings.resolve import resolve, with_recipe
from pgarcade.settings.spec import EnvSettings, RunSpec, clean, only

RHO_RATE = 0.2  # how far ρ moves towards each batch's mean reward
MILESTONE_GROWTH = 1.05  # a candidate is taken whenever the run has grown by this factor
TRIAL_STEPS = 16
WILD_KL = 1.0  # a sound update moves the policy by a few hundredths


class Update(NamedTuple):
    batch: Batch
    stats: UpdateStats
    play: Rollout


def plan(options: Mapping[str, Any]) -> tuple[RunSpec, EnvInfo]:
    """Look at the environment and the machine, and settle every setting."""
    given = clean(options)
    info = describe_env(EnvSettings(**only(EnvSettings, given)))
    chosen = device.choose_device(given.get("device", "auto"), info)
    return resolve({**given, "device": chosen}, info), info


class Trainer:
    """Knows nothing of screens or files. Every way of training drives this one object."""

    def __init__(self, spec: RunSpec, info: EnvInfo, watched: bool = False) -> None:
        self.spec, self.info = spec, info
        self.settings = spec.at(0)  # those in force
        self._custom = CustomEstimator(self.settings.advantage) if self.settings.advantage else None
        self.policy = build_policy(spec, info, device.prepare(spec))
        self.optimizer = Optimizer(self.policy, spec.optimizer, spec.momentum)
        self.rng = np.random.default_rng([spec.seed])
        copies, threads = spec.envs // spec.lanes, max(1, spec.latest.threads // spec.lanes)
        self.lanes = [
            Lane(open_env(spec, copies, watched and lane == 0, threads), [spec.seed, 1 + lane])
            for lane in range(spec.lanes)
        ]
        self._pool = ThreadPoolExecutor(spec.lanes) if spec.lanes > 1 else None

        self.progress, self.curve = Progress(), Curve()
        self.ledger = Ledger(spec.envs, info.endless)
        self.collapsed, self.healthy = False, True
        self.interruptible = False  # an update is under way, and can still be undone
        self.milestones = [self.milestone()]

    def update(self) -> Update:
        started = time.perf_counter()
        self._apply_changes()
        device.use_threads(self.settings)
        spec, progress = self.settings, self.progress

        with self._all_or_nothing():
            play = self.play()
            experience, credit = self.weigh(play)
            if progress.updates == 0:
                self.policy.calibrate(play.observations)
            # Overflow is reported below, in plain words.
            with device.without_denormals(), np.errstate(over="ignore", invalid="ignore"):
                outcome = learn(
                    self.policy, self.optimizer, play, credit, spec, progress.steps, self.rng
                )
        before, after = self._try_out(play)

        batch = self.record(play, experience, credit, outcome)
        progress.updates += 1
        progress.steps += len(play.observations)
        mean_reward = experience.rewards.sum() / len(play.observations)
        progress.rho += max(RHO_RATE, 1 / progress.updates) * (float(mean_reward) - progress.rho)
        if progress.steps_to_goal is None and progress.has_reached(self.info.goal):
            progress.steps_to_goal = progress.steps
        progress.seconds += time.perf_counter() - started
        stats = summarise(batch, progress, outcome.losses)
        self._keep_history(stats, before, after)
        return Update(batch, stats, play)

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """If an update is interrupted or fails, the run stands as the last one left it."""
        tensors = [self.optimizer.theta, *self.optimizer.moments.values()]
        streams = [each.bit_generator for each in (self.rng, *(lane.rng for lane in self.lanes))]
        values, luck = [each.clone() for each in tensors], [each.state for each in streams]
        games = [lane.env.state() for lane in self.lanes]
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
            for lane, game in zip(self.lanes, games, strict=True):
                if game:
                    lane.observations = lane.env.restore(game)
            raise

    def play(self) -> Rollout:
        rollout = None if self.settings.estimator.whole_episodes else self.settings.rollout
        # With two lanes, one lane's emulators run while the other's actions are being chosen.
        run = self._pool.map if self._pool else map
        return Rollout.side_by_side(list(run(lambda c: c.play(self.policy, rollout), self.lanes)))

    def weigh(self, play: Rollout) -> tuple[Experience, Credit]:
        spec = self.settings
        rewards = play.rewards.clip(-1, 1) if spec.clip_rewards else play.rewards
        experience = Experience(
            rewards=np.where(play.valid, rewards + spec.reward_offset, 0.0),
            terminated=play.terminated,
            truncated=play.truncated,
            valid=play.valid,
            values=play.values,
            final_values=play.final_values,
            rho=self.progress.rho,
        )
        custom = None
        if self._custom:
            log_prob = np.take_along_axis(play.log_probs, play.actions[..., None], 2)[..., 0]
            custom = self._custom.weights(experience, play.actions, log_prob, spec.gamma)
        return experience, weigh(experience, spec.estimator, custom)

    def record(self, play: Rollout, seen: Experience, credit: Credit, outcome: Applied) -> Batch:
        episode, step, returns = self.ledger.enter(play.rewards, seen.ended, play.valid)
        self.progress.add_returns(returns)
        return Batch(
            update=self.progress.updates,
            spec=self.settings,
            experience=seen,
            episode=episode,
            step=step,
            actions=play.actions,
            log_probs=play.log_probs,
            rewards=play.rewards,
            credit=credit,
            ratio=outcome.ratio,
            applied_weight=outcome.applied_weight,
            pushes=outcome.pushes,
        )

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

    def adopt(self, settings: RunSpec) -> None:
        if settings.advantage != self.settings.advantage:
            self._custom = CustomEstimator(settings.advantage) if settings.advantage else None
        if settings.estimator.whole_episodes and self.ledger.step.any():
            self.ledger.abandon()
            for lane in self.lanes:
                lane.observations = lane.env.reset()
        self.settings, self.policy.half_precision = settings, settings.precision == "bfloat16"

    def _try_out(self, play: Rollout) -> tuple[np.ndarray, np.ndarray]:
        """Log-probabilities before and after the update, for a few of the batch's steps."""
        few = slice(None, None, len(play.observations) // TRIAL_STEPS + 1)
        after, values = self.policy.judge(play.observations[play.rows[play.valid][few]])
        if not all(
            np.isfinite(x).all() for x in (after, values, float(self.optimizer.theta.sum()))
        ):
            own = self.settings.advantage
            raise DivergedError(
                f"Update {self.progress.updates} filled the network with NaN or infinity. "
                f"The usual cause is too large a learning rate (lr is {self.settings.lr:g})"
                + (f", or vast weights from {own}." if own else ".")
            )
        return play.log_probs[play.valid][few], after

    def _keep_history(self, stats: UpdateStats, before: np.ndarray, after: np.ndarray) -> None:
        self.curve.add(stats.steps, stats.mean_return)
        uniform = np.log(len(self.info.actions))
        # Certain of itself, so that it no longer explores, and yet playing badly.
        certain = stats.entropy <= 0.01 * uniform and uniform > 0
        self.collapsed = certain and (self.collapsed or self._plays_badly())
        # A wrecking update shows in the returns only later, so look at what it did to the policy.
        lurched = (np.exp(before) * (before - after)).sum(axis=1).mean() > WILD_KL
        narrow = entropy(after).mean() < 0.25 * uniform and self._plays_badly()
        self.healthy = not (self.collapsed or lurched or narrow)
        if self.milestone_is_due():
            self.keep_milestone()

    def milestone_is_due(self) -> bool:
        return self.progress.steps >= MILESTONE_GROWTH * self.milestones[-1].steps

    def keep_milestone(self) -> None:
        self.milestones = thinned([*self.milestones, self.milestone()], self.curve)

    def _plays_badly(self) -> bool:
        """It is not known to be half of the way from random play to the goal."""
        if (mean := self.progress.mean_return) is None:
            return True
        returns = self.curve.points[:, 1]
        floor = returns[0] if self.info.random_return is None else self.info.random_return
        ceiling = returns.max() if self.info.goal is None else self.info.goal
        return bool(mean < (floor + ceiling) / 2)

    def milestone(self) -> Milestone:
        now = self.progress
        figures = (now.updates, now.steps, now.episodes, now.mean_return)
        return Milestone(*figures, self.healthy, self.policy.arrays())

    def close(self) -> None:
        for lane in self.lanes:
            lane.env.close()
        if self._pool:
            self._pool.shutdown(wait=False)
