"""Somebody else's agent, asked what pgarcade's own policies say: π(·|s), and perhaps V(s)."""

import contextlib
import functools
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from pgarcade.data.distributions.base import as_numbers
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.errors import UsageError
from pgarcade.text import label
from pgarcade.user_code import FROM_PYTHON, Given

WHAT_WORKS = (
    "PPO, A2C, MaskablePPO, DQN and QRDQN can be recorded, on discrete actions or a Box of floats."
)


@contextlib.contextmanager
def keeping_mode(agent: Any) -> Iterator[None]:
    """A model is asked in evaluation mode, and is given back in the mode that it came in."""
    if not hasattr(agent, "set_env"):
        yield
        return
    modes = {module: module.training for module in agent.policy.modules()}
    agent.policy.set_training_mode(False)
    try:
        yield
    finally:
        for module, was_training in modes.items():
            module.training = was_training


class ForeignAgent:
    """A Stable-Baselines3 model, or a function. It needs neither that library nor torch."""

    def __init__(self, agent: Any, info: EnvInfo) -> None:
        self._agent, self._info = agent, info
        self._policy: Any = agent.policy if hasattr(agent, "set_env") else None
        if not (self._policy or callable(agent)):
            raise UsageError(
                "agent must be a Stable-Baselines3 model, or a function from an observation to "
                f"probabilities. It is {label(repr(agent))}."
            )
        self.name = label(Given(agent).removeprefix(FROM_PYTHON), 24)
        self.has_critic = hasattr(self._policy, "predict_values")
        arguments = inspect.signature(agent.predict).parameters if self._policy else {}
        self.takes_masks = "action_masks" in arguments
        samples_reals = self._policy and isinstance(agent.action_space, spaces.Box)
        if samples_reals and info.action_values:
            raise UsageError(
                f"This {self.name} samples real numbers, and its Box holds whole ones, so its "
                f"log-probabilities are not those of the actions taken. {WHAT_WORKS}"
            )
        squashed = getattr(self._policy, "squash_output", False)
        if squashed or hasattr(self._policy, "lstm_actor"):
            kind = "squashes its actions" if squashed else "is recurrent"
            raise UsageError(
                f"This {self.name} {kind}, so no softmax or plain Gaussian of one observation "
                f"describes it. {WHAT_WORKS}"
            )
        if samples_reals and not self.has_critic:
            raise UsageError(f"This {self.name} gives no probabilities. {WHAT_WORKS}")

    def parameters(self, observation: Any) -> np.ndarray:
        answer = self._model(observation) if self._policy else self._agent(observation)
        try:
            return self._info.distribution.read_answer(answer)
        except ValueError as wanted:
            gave = label(repr(answer))
            raise UsageError(f"{self.name} must give {wanted}. It gave {gave}.") from None

    def value(self, observation: Any) -> float:
        return (
            self._policy.predict_values(self._batch(observation)).item() if self.has_critic else 0
        )

    def _batch(self, observation: Any) -> Any:
        try:
            return self._policy.obs_to_tensor(observation)[0]
        except (ValueError, AssertionError, KeyError) as error:
            raise UsageError(
                f"This {self.name} was trained on other observations: {label(error, 200)} "
                "Give record the environment with the wrappers that it was trained behind."
            ) from error

    def _model(self, observation: Any) -> Any:
        batch, space = self._batch(observation), self._agent.action_space
        if not self.has_critic:  # Q-learning is certain
            return np.eye(space.n)[self._policy(batch, deterministic=True).item()]
        given = self._policy.get_distribution(batch)
        dials = getattr(given, "distributions", None)  # MaskablePPO's, for several choices at once
        pi: Any = dials or given.distribution
        if isinstance(space, spaces.Box):
            return pi.loc[0], pi.scale[0]
        if isinstance(space, spaces.MultiBinary) and not dials:
            choices = [np.array([1 - p, p]) for p in as_numbers(pi.probs).ravel()]
        else:
            choices = [as_numbers(each.probs[0]) for each in (pi if isinstance(pi, list) else [pi])]
        return functools.reduce(np.multiply.outer, choices).ravel()
