"""A batch as people hold it, made into arrays of [step, copy]."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pgarcade.errors import UsageError
from pgarcade.text import label

MAX_STEPS = 1_000_000
MAX_NUMBERS = 100 * MAX_STEPS  # a continuous action has several log-probabilities to a step

Numbers = Any  # lists, arrays or tensors, of any framework and on any device


@dataclass(frozen=True)
class AuditedBatch:
    rewards: np.ndarray
    ended: np.ndarray
    truncated: np.ndarray
    values: np.ndarray | None  # with one more row, for after the last step
    final_values: np.ndarray  # V(last observation) where truncated, else 0
    knows_last_value: bool
    skips_last: bool = False  # the last step has no weight, and only lends its V to the one before

    @property
    def steps(self) -> int:
        return self.rewards.shape[0]

    @property
    def copies(self) -> int:
        return self.rewards.shape[1]

    @cached_property
    def episode(self) -> np.ndarray:
        """Each step's episode, numbered copy by copy."""
        starts = np.vstack([np.ones_like(self.ended[:1]), self.ended[:-1]])
        starts_so_far = starts.T.cumsum().reshape(self.copies, self.steps)
        return starts_so_far.T - 1

    @cached_property
    def age(self) -> np.ndarray:
        """Each step's place in its episode."""
        _, first_places = np.unique(self.episode.T, return_index=True)
        first_steps = first_places % self.steps
        return np.arange(self.steps)[:, None] - first_steps[self.episode]

    @cached_property
    def length(self) -> np.ndarray:
        """The length of each step's episode."""
        return np.bincount(self.episode.ravel())[self.episode]


def numbers(name: str, given: Numbers) -> np.ndarray:
    """Read an argument as an array of finite floats."""
    try:
        array = np.atleast_1d(np.array(_plain(given), dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise UsageError(
            f"{name} must be numbers, time first, as [T] or [T, copies]. Join several episodes "
            f"end to end, and mark their last steps with dones. ({label(error, 80)})"
        ) from error
    if not 0 < array.size <= MAX_NUMBERS:
        limit = f"A batch has 1 to {MAX_STEPS:,} steps."
        raise UsageError(f"{name} has {array.size:,} numbers. {limit}")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise UsageError(f"{name} holds NaN or infinity, first at {place}. Mend that first.")
    return array


def _plain(given: Numbers) -> Numbers:
    """The same numbers with no tensors among them, and no axes of length 1."""
    if isinstance(given, list | tuple | deque):
        return [_plain(each) for each in given]
    if hasattr(given, "detach"):
        if given.numel() == 1:
            return given.item()
        return given.detach().cpu().double().numpy().squeeze()
    if hasattr(given, "__len__"):
        return np.squeeze(given)
    return given


@dataclass(frozen=True)
class _BatchReader:
    """Reads the arguments that must have the same steps and copies as the rewards."""

    steps: int
    copies: int

    def read(self, name: str, given: Numbers, *allowed_rows: int) -> np.ndarray | None:
        if given is None:
            return None
        array = numbers(name, given)
        has_other_copies = array.ndim == 2 and array.shape[1] != self.copies
        allowed_sizes = [rows * self.copies for rows in allowed_rows]
        if has_other_copies or array.size not in allowed_sizes:
            raise UsageError(
                f"{name} has shape {array.shape}, and rewards has {self.steps} steps of "
                f"{self.copies} copies. Pass {name} as {[allowed_rows[0], self.copies]}: time "
                "first, for the same steps."
            )
        return array.reshape(-1, self.copies)

    def endings(self, dones: Numbers, starts: Numbers, last_done: Numbers) -> np.ndarray:
        """Mark each episode's last step, from whichever flags were given."""
        dones = self.read("dones", dones, self.steps)
        starts = self.read("starts", starts, self.steps)
        last_done = self.read("last_done", last_done, 1)
        if starts is not None and last_done is not None and dones is None:
            return np.vstack([starts[1:], last_done]) != 0
        if starts is not None or last_done is not None:
            raise UsageError("Pass either dones, or both starts and last_done.")
        if dones is not None:
            return np.not_equal(dones, 0)
        one_episode = np.zeros((self.steps, self.copies), dtype=bool)
        one_episode[-1] = True
        return one_episode


def read_batch(
    rewards: Numbers,
    *,
    dones: Numbers,
    starts: Numbers,
    last_done: Numbers,
    truncated: Numbers,
    values: Numbers,
    last_value: Numbers,
    final_values: Numbers,
) -> AuditedBatch:
    """These are the arguments of `audit`. All but `rewards` may be None."""
    rewards = numbers("rewards", rewards)
    if rewards.ndim > 2 or rewards.size > MAX_STEPS:
        raise UsageError(f"rewards must be [T] or [T, copies], of {MAX_STEPS:,} steps at most.")
    rewards = rewards.reshape(len(rewards), -1)
    steps, copies = rewards.shape

    reader = _BatchReader(steps, copies)
    ended = reader.endings(dones, starts, last_done)
    values = reader.read("values", values, steps, steps + 1)
    last_value = reader.read("last_value", last_value, 1)
    truncated = reader.read("truncated", truncated, steps)
    final_values = reader.read("final_values", final_values, steps)
    if values is None and (last_value is not None or final_values is not None):
        raise UsageError("last_value and final_values need values: the critic's V at each step.")
    if final_values is not None and truncated is None:
        raise UsageError("final_values needs truncated, to say at which steps they count.")

    knows_last_value = True
    if last_value is not None:
        values = np.vstack([values[:steps], last_value])
    elif values is not None and len(values) == steps:
        values = np.vstack([values, np.zeros(copies)])
        knows_last_value = False

    if truncated is None:
        truncated = np.zeros_like(rewards)
    if final_values is None:
        final_values = np.zeros_like(rewards)
    at_time_limit = truncated != 0
    return AuditedBatch(
        rewards=rewards,
        ended=ended | at_time_limit,
        truncated=at_time_limit,
        values=values,
        final_values=np.where(at_time_limit, final_values, 0.0),
        knows_last_value=knows_last_value,
    )


def has_rows_for(array: np.ndarray, steps: int) -> bool:
    """Whether the array's first few axes together hold this many steps."""
    return steps in np.cumprod(array.shape)


def for_each_step(name: str, given: Numbers, steps: int) -> np.ndarray:
    """Read an argument as [step, dimension]. A Gaussian has a log-probability in each dimension."""
    array = numbers(name, given)
    if steps != 1 and not has_rows_for(array, steps):
        raise UsageError(
            f"{name} has shape {array.shape}, for {steps:,} steps. Pass one for each reward or, "
            "for a minibatch, pass index: its places in the batch, flattened row by row."
        )
    return array.reshape(steps, -1)
