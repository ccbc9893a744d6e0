"""Playing a batch: act, step, and write everything down."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pgarcade.data.distributions.base import Distribution
from pgarcade.data.records.group import Group
from pgarcade.data.records.steps import Batch
from pgarcade.data.settings.limits import MAX_BATCH_BYTES, MAX_EPISODE_STEPS, step_bytes
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.batch import BatchEnv
from pgarcade.errors import RunError
from pgarcade.learn.policy import Policy
from pgarcade.learn.rollout import Rollout

TRIAL_STEPS = 16
Chooser = Callable[[np.ndarray], np.ndarray]  # picks actions, given each distribution π(·|s)


@dataclass(frozen=True)
class Reconsidered:
    """A few of a batch's steps, put to the policy again once it has been updated."""

    chosen: np.ndarray  # [step, copy]: true for those steps
    records_before: np.ndarray
    records: np.ndarray
    log_prob: np.ndarray
    is_finite: bool
    breadth: float  # how much the policy still explores


class _Step(NamedTuple):
    """One step of every copy."""

    valid: np.ndarray
    actions: np.ndarray
    pi_parameters: np.ndarray
    values: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    final_values: np.ndarray
    unscored: np.ndarray


class Collector:
    """Plays a batch of copies of the game, with its own random stream for their actions."""

    keeps_episodes_open = True  # an episode may carry on from one batch into the next

    def __init__(self, env: BatchEnv, seed: list[int]) -> None:
        self.env = env
        self.before_step: Callable[[], None] = lambda: None  # for whoever films the play
        self.choose: Chooser | None = None  # in place of sampling
        self.reseed(seed)

    def reseed(self, seed: list[int]) -> None:
        self.rng = np.random.default_rng(seed)
        self.observations = self.env.reset(self._next_seed())

    def play(
        self, policy: Policy, length: int | None, group: int = 1, players: int | None = None
    ) -> Rollout:
        """Play `length` steps of every copy or, if it is None, one whole episode of each.

        Each `group` of neighbouring copies shares a start. Only the first `players` copies play.
        """
        if group > 1:
            self.observations = self.env.reset(self._next_seed(), group)
        active = np.arange(self.env.copies) < (players or self.env.copies)
        if length is None:
            return self._play_whole_episodes(policy, active, group)

        seen = []
        steps = []
        for _ in range(length):
            self.before_step()
            seen.append(self._seen_by(active))
            steps.append(self._step(policy, seen[-1], active))
        _, last_values = policy.judge(self.observations)
        return _assemble(policy.distribution, steps, last_values, np.concatenate(seen))

    def _play_whole_episodes(self, policy: Policy, active: np.ndarray, group: int) -> Rollout:
        """One for each copy. Keeping whichever finish first would favour the short ones."""
        room = MAX_BATCH_BYTES // step_bytes(self.env.info)  # in steps
        seen = []
        steps: list[_Step] = []
        while active.any():
            if steps and (room < 0 or len(steps) >= MAX_EPISODE_STEPS):
                raise self._never_ends(len(steps), out_of_memory=room < 0)
            self.before_step()
            seen.append(self._seen_by(active))
            step = self._step(policy, seen[-1], active)
            steps.append(step)
            room -= len(seen[-1])
            active = active & ~(step.terminated | step.truncated)

        # A group's copies shared a seed. Reseed them, as the next batch may not use groups.
        self.observations = self.env.reset(self._next_seed() if group > 1 else None)
        last_values = np.zeros(self.env.copies, np.float32)  # nothing follows an episode's end
        return _assemble(policy.distribution, steps, last_values, np.concatenate(seen))

    def _seen_by(self, active: np.ndarray) -> np.ndarray:
        if active.all():  # nothing needs copying
            return self.observations
        return self.observations[active]

    def _step(self, policy: Policy, seen: np.ndarray, active: np.ndarray) -> _Step:
        """Draw an action a ~ π(·|s) for each active copy, and play it."""
        pi_parameters, values = policy.judge(seen)
        all_are_active = len(seen) == len(active)
        if not all_are_active:
            pi_parameters = spread_out(pi_parameters, active)
            values = spread_out(values, active)

        actions = self._act(policy.distribution, pi_parameters)
        result = self.env.step(actions, None if all_are_active else active)
        self.observations = result.observations

        # Where a time limit cut an episode short, V of its last state estimates the rest.
        final_values = np.zeros(len(active), np.float32)
        if result.final_observations is not None:
            _, final_values[result.truncated] = policy.judge(result.final_observations)
        return _Step(
            valid=active,
            actions=actions,
            pi_parameters=pi_parameters,
            values=values,
            rewards=result.rewards,
            terminated=result.terminated,
            truncated=result.truncated,
            final_values=final_values,
            unscored=np.zeros_like(active) if result.unscored is None else result.unscored,
        )

    def _act(self, pi: Distribution, pi_parameters: np.ndarray) -> np.ndarray:
        if self.choose:
            return self.choose(pi_parameters)
        return pi.sample(pi_parameters, self.rng)

    def _next_seed(self) -> int:
        return int(self.rng.integers(2**31))

    def play_at_least(self, policy: Policy, spec: RunSpec, usual_length: float) -> Rollout:
        """Play rounds of whole episodes until the batch has at least `spec.batch_steps` steps.

        Each round uses only as many copies as are expected to supply the missing steps.
        `usual_length` is that of the last batch's episodes, or 0 if there was none.
        """
        least_episodes = 2 if spec.baseline == "mean" else 1
        expected_length = max(usual_length or math.inf, 1)
        rounds = []
        steps = 0
        episodes = 0
        while steps < spec.batch_steps or episodes < least_episodes:
            missing_episodes = (spec.batch_steps - steps) / expected_length
            groups = max(1, math.ceil(missing_episodes / spec.sharing))
            players = min(groups * spec.sharing, self.env.copies)
            played = self.play(policy, length=None, group=spec.sharing, players=players)
            rounds.append(played.first(players))
            steps += len(played.observations)
            episodes += players
            expected_length = steps / episodes
        return Rollout.side_by_side(rounds)

    def try_out(self, policy: Policy, rollout: Rollout, spec: RunSpec) -> Reconsidered:
        """On steps that are spread evenly over the batch."""
        stride = len(rollout.observations) // TRIAL_STEPS + 1
        chosen = np.zeros_like(rollout.valid)
        chosen.flat[np.flatnonzero(rollout.valid)[::stride]] = True
        actions = rollout.actions[chosen]
        pi = policy.distribution
        pi_parameters, values = policy.judge(rollout.observations[rollout.rows[chosen]])
        with np.errstate(invalid="ignore", over="ignore"):  # health.py reports it, in words
            return Reconsidered(
                chosen=chosen,
                records_before=rollout.records[chosen],
                records=pi.record(pi_parameters, actions, rollout.records[chosen]),
                log_prob=pi.log_prob(pi_parameters, actions),
                is_finite=bool(np.isfinite(pi_parameters).all() and np.isfinite(values).all()),
                breadth=pi.breadth(float(pi.entropy(pi_parameters).mean())),
            )

    def keep_group(self, batch: Batch, trial: Reconsidered) -> Group | None:
        """What a checkpoint keeps of the batch. A game can be played again, so it keeps none."""
        return None

    def _never_ends(self, steps: int, out_of_memory: bool) -> RunError:
        limit = f"the batch's {MAX_BATCH_BYTES // 2**30} GB" if out_of_memory else "the limit"
        return RunError(
            f"{self.env.info.title} had not ended its episode at step {steps:,}, which reaches "
            f"{limit}, and this recipe waits for the end. Use the recipe ppo or average-reward, "
            "or give it a time limit with --env-arg max_episode_steps=500."
        )


def spread_out(values: np.ndarray, where: np.ndarray) -> np.ndarray:
    """A row for each copy: `values` where `where` is true, and zeros elsewhere."""
    full = np.zeros((len(where), *values.shape[1:]), dtype=values.dtype)
    full[where] = values
    return full


def _assemble(
    pi: Distribution, steps: list[_Step], last_values: np.ndarray, observations: np.ndarray
) -> Rollout:
    columns = zip(*steps, strict=True)
    table = _Step._make(np.array(column) for column in columns)
    valid = table.valid
    return Rollout(
        valid=valid,
        actions=table.actions,
        records=pi.record(table.pi_parameters, table.actions),
        entropy=pi.entropy(table.pi_parameters),
        log_prob=pi.log_prob(table.pi_parameters, table.actions),
        values=np.vstack([table.values, last_values]),
        rewards=np.where(valid, table.rewards, 0.0),
        terminated=table.terminated & valid,
        truncated=table.truncated & valid,
        final_values=np.where(valid, table.final_values, 0),
        rows=valid.cumsum().reshape(valid.shape) - 1,
        observations=observations,
        unscored=table.unscored,
    )
