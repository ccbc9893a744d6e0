"""A student's own estimator: a NumPy function from one episode to its weights."""

import inspect
import runpy
import traceback
from dataclasses import dataclass

import numpy as np

from pgarcade import paths
from pgarcade.credit.estimator import Experience
from pgarcade.errors import RunError, UsageError
from pgarcade.text import label


@dataclass(frozen=True)
class Episode:
    """What the function is given. Each array has one entry for each step."""

    rewards: np.ndarray  # what the learner was paid
    actions: np.ndarray
    log_probs: np.ndarray  # of the actions taken
    values: np.ndarray  # the critic's V(s_t); zeros in a run with no critic
    final_value: float  # V after the last step; 0 if the episode terminated
    terminated: bool
    gamma: float

    def __len__(self) -> int:
        return len(self.rewards)


class CustomEstimator:
    def __init__(self, reference: str) -> None:
        file, _, name = reference.rpartition(":")
        self._path = paths.typed(file)
        if not file or not name.isidentifier():
            raise UsageError(f"advantage must be FILE.py:FUNCTION, not {reference!r}.")
        if not paths.is_file(self._path):
            raise UsageError(f"There is no file {file!r} for advantage.")
        try:
            self._function = runpy.run_path(str(self._path)).get(name)
        except (Exception, SystemExit) as error:
            raise UsageError(self._explain(error, line=1)) from error
        if not callable(self._function):
            raise UsageError(f"{file} defines no function {name!r}.")
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        self._line, self._name = code.co_firstlineno if code else 1, name

    def weights(
        self, seen: Experience, actions: np.ndarray, log_prob: np.ndarray, gamma: float
    ) -> np.ndarray:
        """Call the function on each episode of a batch, or on each piece of one in a rollout."""
        weights, ended = np.zeros_like(seen.rewards), seen.ended
        for copy in range(weights.shape[1]):
            start, length = 0, int(seen.valid[:, copy].sum())
            for stop in sorted({*(np.flatnonzero(ended[:, copy]) + 1), length}):
                rows, last = (slice(start, stop), copy), (stop - 1, copy)
                after = seen.final_values[last] if ended[last] else seen.values[stop, copy]
                episode = Episode(
                    rewards=seen.rewards[rows].copy(),
                    actions=actions[rows].copy(),
                    log_probs=log_prob[rows].copy(),
                    values=seen.values[rows].copy(),
                    final_value=float(after),
                    terminated=bool(seen.terminated[last]),
                    gamma=gamma,
                )
                weights[rows] = self._call(episode)
                start = stop
        return weights

    def _call(self, episode: Episode) -> np.ndarray:
        assert self._function is not None
        try:
            result = self._function(episode)
        except (Exception, SystemExit) as error:
            raise RunError(self._explain(error, self._line)) from error

        where = f"{self._path}, line {self._line}: {self._name}() returned"
        try:
            weights = np.asarray(result)
        except (ValueError, TypeError, RuntimeError):
            weights = np.array(None)
        if weights.dtype.kind not in "biuf":
            raise RunError(f"{where} {label(repr(result))}, not an array of numbers.")
        if weights.shape != (len(episode),):
            raise RunError(
                f"{where} shape {weights.shape}. It must be ({len(episode)},): one weight a step."
            )
        if bad := np.flatnonzero(~np.isfinite(weights)).tolist():
            value = "NaN" if np.isnan(weights[bad[0]]) else "infinity"
            raise RunError(f"{where} {value} for step {bad[0]}.")
        return weights

    def _explain(self, error: BaseException, line: int) -> str:
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename == str(self._path):
                line = frame.lineno or line
        if isinstance(error, SyntaxError) and error.filename == str(self._path):
            line = error.lineno or line
        return f"{self._path}, line {line}: {type(error).__name__}: {label(error, 300)}"
