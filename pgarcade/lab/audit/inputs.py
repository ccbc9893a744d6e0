"""A batch as people hold it, made into arrays of [step, copy]."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pgarcade.errors import UsageError
from pgarcade.text import label

MAX_STEPS = 1_000_000


@dataclass(frozen=True)
class AuditedBatch:
    rewards: np.ndarray
    ended: np.ndarray
    truncated: np.ndarray
    values: np.ndarray | None  # with one more row, for after the last step
    final_values: np.ndarray
    knows_last_value: bool
    skips_last: bool = False  # the last step has no weight, and only lends its V to the one before

    @cached_property
    def episode(self) -> np.ndarray:
        """Each step's episode, numbered copy by copy."""
        starts = np.vstack([np.ones_like(self.ended[:1]), self.ended[:-1]])
        return starts.T.cumsum().reshape(starts.T.shape).T - 1

    @cached_property
    def age(self) -> np.ndarray:
        """Each step's place in its episode."""
        first = np.unique(self.episode.T, return_index=True)[1] % len(self.rewards)
        return np.arange(len(self.rewards))[:, None] - first[self.episode]

    @cached_property
    def length(self) -> np.ndarray:
        return np.bincount(self.episode.ravel())[self.episode]


def numbers(name: str, given: Any) -> np.ndarray:
    """From lists, arrays and tensors of any framework, on any device."""

    def plain(x: Any) -> Any:
        if isinstance(x, list | tuple | deque):
            return [plain(each) for each in x]
        if hasattr(x, "detach"):
            return x.item() if x.numel() == 1 else x.detach().cpu().double().numpy().squeeze()
        return np.squeeze(x) if hasattr(x, "__len__") else x

    try:
        array = np.atleast_1d(np.array(plain(given), dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise UsageError(
            f"{name} must be numbers, time first, as [T] or [T, copies]. Join several episodes "
            f"end to end, and mark their last steps with dones. ({label(error, 80)})"
        ) from error
    if not 0 < array.size <= MAX_STEPS * 100:
        limit = f"A batch has 1 to {MAX_STEPS:,} steps."
        raise UsageError(f"{name} has {array.size:,} numbers. {limit}")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise UsageError(f"{name} holds NaN or infinity, first at {place}. Mend that first.")
    return array


def read_batch(rewards: Any, **given: Any) -> AuditedBatch:
    """`given` has the other arguments of `audit` that describe the batch, or None for each."""
    paid = numbers("rewards", rewards)
    if paid.ndim > 2 or paid.size > MAX_STEPS:
        raise UsageError(f"rewards must be [T] or [T, copies], of {MAX_STEPS:,} steps at most.")
    paid = paid.reshape(len(paid), -1)
    steps, copies = paid.shape

    def read(name: str, *lengths: int) -> np.ndarray | None:
        if given[name] is None:
            return None
        array = numbers(name, given[name])
        has_other_copies = array.ndim == 2 and array.shape[1] != copies
        if has_other_copies or array.size not in [length * copies for length in lengths]:
            raise UsageError(
                f"{name} has shape {array.shape}, and rewards has {steps} steps of {copies} "
                f"copies. Pass {name} as {[lengths[0], copies]}: time first, for the same steps."
            )
        return array.reshape(-1, copies)

    ended, starts, last_done = read("dones", steps), read("starts", steps), read("last_done", 1)
    if (starts is None) != (last_done is None) or (starts is not None and ended is not None):
        raise UsageError("Pass either dones, or both starts and last_done.")
    if starts is not None and last_done is not None:
        ended = np.vstack([starts[1:], last_done])
    if ended is None:
        ended = np.zeros_like(paid)
        ended[-1] = 1
    values, last_value = read("values", steps, steps + 1), read("last_value", 1)
    truncated, final_values = read("truncated", steps), read("final_values", steps)
    if values is None and (last_value is not None or final_values is not None):
        raise UsageError("last_value and final_values need values: the critic's V at each step.")
    if final_values is not None and truncated is None:
        raise UsageError("final_values needs truncated, to say at which steps they count.")
    knows_last = values is None or len(values) > steps or last_value is not None
    if values is not None and (len(values) == steps or last_value is not None):
        values = np.vstack([values[:steps], np.zeros(copies) if last_value is None else last_value])
    limits = np.zeros(paid.shape, bool) if truncated is None else truncated != 0
    finals = np.where(limits, 0.0 if final_values is None else final_values, 0.0)
    return AuditedBatch(paid, (ended != 0) | limits, limits, values, finals, knows_last)


def for_each_step(name: str, array: np.ndarray, steps: int) -> np.ndarray:
    """[step, dimension]. A Gaussian's log-probabilities may have several numbers to a step."""
    if steps not in np.cumprod(array.shape) and steps != 1:
        raise UsageError(
            f"{name} has shape {array.shape}, for {steps:,} steps. Pass one for each reward or, "
            "for a minibatch, pass index: its places in the batch, flattened row by row."
        )
    return array.reshape(steps, -1)
