"""Playing a batch: act, step, and write everything down."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np

from pgarcade.data.distributions.base import Distribution
from pgarcade.data.records.group import Group
from pgarcade.data.records.steps import Batch
from pgarcade.data.settings.limits import MAX_BATCH_BYTES, MAX_EPISODE_STEPS, step_bytes
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.batch import BatchEnv
from pgarcade.errors import RunError
from pgarcade.learn.policy import Policy

# Rollout does not join or slice these by copy. Only text has ref_log_prob, and it needs neither.
NOT_COLUMNS = ("observations", "ref_log_prob")
TRIAL_STEPS = 16
Chooser = Callable[[np.ndarray], np.ndarray]  # picks actions, given each distribution π(·|s)


class _Step(NamedTuple):
    valid: np.ndarray
    actions: np.ndarray
    parameters: np.ndarray
    values: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    final_values: np.ndarray


@dataclass(frozen=True)
class Rollout:
    """A batch as it was played. Arrays are [step, copy]."""

    valid: np.ndarray
    actions: np.ndarray
    records: np.ndarray  # what is kept of each step's action distribution π(·|s), for display
    log_prob: np.ndarray
    entropy: np.ndarray
    values: np.ndarray  # V(s_t), with one more row for the state after the last step
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    final_values: np.ndarray
    rows: np.ndarray  # where each valid step's observation is in `observations`
    observations: np.ndarray
    ref_log_prob: np.ndarray | None = None  # log π_ref, from the language model before this run

    @property
    def drift(self) -> np.ndarray:
        """log π − log π_ref. Its sum over an answer estimates the KL from the starting model."""
        return 0 * self.log_prob if self.ref_log_prob is None else self.log_prob - self.ref_log_prob

    @classmethod
    def side_by_side(cls, rollouts: list[Self]) -> Self:
        """Join the batches of several collectors, or several rounds of play, by the copy axis."""
        if len(rollouts) == 1:
            return rollouts[0]
        columns = {}
        for name in (each.name for each in fields(cls) if each.name not in NOT_COLUMNS):
            arrays = [getattr(each, name) for each in rollouts]
            longest = max(map(len, arrays))
            padding = [[(0, longest - len(a))] + [(0, 0)] * (a.ndim - 1) for a in arrays]
            columns[name] = np.concatenate(list(map(np.pad, arrays, padding)), axis=1)
        starts = np.cumsum([0, *(len(each.observations) for each in rollouts[:-1])])
        columns["rows"] += starts.repeat([each.valid.shape[1] for each in rollouts])
        return cls(**columns, observations=np.concatenate([each.observations for each in rollouts]))

    def first(self, copies: int) -> Self:
        """Keep only the first `copies` copies. The others did not play in this round."""
        arrays = {name: x[:, :copies] for name, x in vars(self).items() if name not in NOT_COLUMNS}
        return replace(self, **arrays)


@dataclass(frozen=True)
class Trial:
    """A few of a batch's steps, put to the policy again once it has been updated."""

    chosen: np.ndarray  # [step, copy]: true for those steps
    records: np.ndarray
    log_prob: np.ndarray
    is_finite: bool
    breadth: float  # how much it still explores


class Collector:
    """Plays a batch of copies of the game, with its own random stream for their actions."""

    def __init__(self, env: BatchEnv, seed: list[int]) -> None:
        self.env = env
        self.before_step: Callable[[], None] = lambda: None
        self.choose: Chooser | None = None  # in place of sampling
        self.reseed(seed)

    def reseed(self, seed: list[int]) -> None:
        self.rng = np.random.default_rng(seed)
        self.observations = self.env.reset(self._deal())

    def _deal(self) -> int:
        return int(self.rng.integers(2**31))

    def play_at_least(self, policy: Policy, spec: RunSpec, usual_length: float) -> Rollout:
        """Play rounds of whole episodes until the batch has at least `spec.batch_steps` steps.

        Each round uses only as many copies as are expected to supply the missing steps.
        """
        rounds: list[Rollout] = []
        steps, episodes, group = 0, 0, spec.sharing
        while steps < spec.batch_steps or (spec.baseline == "mean" and episodes < 2):
            length = steps / episodes if episodes else max(usual_length or math.inf, 1)
            groups = max(1, math.ceil((spec.batch_steps - steps) / length / group))
            players = min(groups * group, self.env.copies)
            rounds.append(self.play(policy, None, group, players).first(players))
            steps, episodes = steps + len(rounds[-1].observations), episodes + players
        return Rollout.side_by_side(rounds)

    def play(
        self, policy: Policy, length: int | None, group: int = 1, players: int | None = None
    ) -> Rollout:
        """`length` steps of every copy or, if None, one whole episode of each.

        Keeping whichever episodes finish first, instead of one per copy, would favour short ones.
        """
        copies, pi = self.env.copies, policy.distribution
        if group > 1:
            self.observations = self.env.reset(self._deal(), group)
        active = np.arange(copies) < (players or copies)
        no_values = np.zeros(copies, dtype=np.float32)
        steps: list[_Step] = []
        seen: list[np.ndarray] = []
        room = MAX_BATCH_BYTES // step_bytes(self.env.info)

        while playing := np.count_nonzero(active):
            self.before_step()
            everyone = playing == copies
            seen.append(self.observations if everyone else self.observations[active])
            parameters, values = policy.judge(seen[-1])
            if not everyone:
                parameters, values = spread_out(parameters, active), spread_out(values, active)

            actions = self.choose(parameters) if self.choose else pi.sample(parameters, self.rng)
            result = self.env.step(actions, None if everyone else active)
            self.observations, rewards, terminated, truncated, final = result

            # Where a time limit cut an episode short, V of its last state estimates the rest.
            final_values = (
                no_values if final is None else spread_out(policy.judge(final)[1], truncated)
            )
            step = _Step(
                active, actions, parameters, values, rewards, terminated, truncated, final_values
            )
            steps.append(step)
            if len(steps) == length:
                break
            if length is None:
                active = active & ~(terminated | truncated)
                room -= int(playing)
                if active.any() and (room < 0 or len(steps) >= MAX_EPISODE_STEPS):
                    raise self._never_ends(len(steps), out_of_memory=room < 0)

        if length is None:
            # A group's copies shared a seed. Reseed them, as the next batch may not use groups.
            self.observations = self.env.reset(self._deal() if group > 1 else None)
        last_values = no_values if length is None else policy.judge(self.observations)[1]
        return _assemble(pi, steps, last_values, np.concatenate(seen))

    def try_out(self, policy: Policy, rollout: Rollout, spec: RunSpec) -> Trial:
        """On steps that are spread evenly over the batch."""
        stride = len(rollout.observations) // TRIAL_STEPS + 1
        chosen = np.zeros_like(rollout.valid)
        chosen.flat[np.flatnonzero(rollout.valid)[::stride]] = True
        pi = policy.distribution
        parameters, values = policy.judge(rollout.observations[rollout.rows[chosen]])
        with np.errstate(invalid="ignore", over="ignore"):  # health.py reports it, in words
            return Trial(
                chosen=chosen,
                records=pi.record(parameters, rollout.actions[chosen], rollout.records[chosen]),
                log_prob=pi.log_prob(parameters, rollout.actions[chosen]),
                is_finite=bool(np.isfinite(parameters).all() and np.isfinite(values).all()),
                breadth=pi.breadth(float(pi.entropy(parameters).mean())),
            )

    def keep_group(self, batch: Batch, trial: Trial) -> Group | None:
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
    full = np.zeros((len(where), *values.shape[1:]), dtype=values.dtype)
    full[where] = values
    return full


def _assemble(
    pi: Distribution, steps: list[_Step], last_values: np.ndarray, observations: np.ndarray
) -> Rollout:
    table = _Step(*map(np.array, zip(*steps, strict=True)))
    valid = table.valid
    return Rollout(
        valid=valid,
        actions=table.actions,
        records=pi.record(table.parameters, table.actions),
        entropy=pi.entropy(table.parameters),
        log_prob=pi.log_prob(table.parameters, table.actions),
        values=np.vstack([table.values, last_values]),
        rewards=np.where(valid, table.rewards, 0.0),
        terminated=table.terminated & valid,
        truncated=table.truncated & valid,
        final_values=np.where(valid, table.final_values, 0),
        rows=valid.cumsum().reshape(valid.shape) - 1,
        observations=observations,
    )
