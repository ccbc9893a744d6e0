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


def _is_model(agent: Any) -> bool:
    """Whether it comes from Stable-Baselines3, which this file never imports."""
    return hasattr(agent, "set_env")


@contextlib.contextmanager
def keeping_mode(agent: Any) -> Iterator[None]:
    """A model is asked in evaluation mode, and is given back in the mode that it came in."""
    if not _is_model(agent):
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
        if not _is_model(agent) and not callable(agent):
            raise UsageError(
                "agent must be a Stable-Baselines3 model, or a function from an observation to "
                f"probabilities. It is {label(repr(agent))}."
            )
        self._agent = agent
        self._info = info
        self.name = label(Given(agent).removeprefix(FROM_PYTHON), 24)
        self.has_critic = False
        self.takes_masks = False
        self._ask = agent
        if _is_model(agent):
            self.has_critic = hasattr(agent.policy, "predict_values")
            self.takes_masks = "action_masks" in inspect.signature(agent.predict).parameters
            self._ask = self._ask_model
            self._check_model()

    def _check_model(self) -> None:
        """Refuse a model whose π is neither a softmax nor a plain Gaussian."""
        policy = self._agent.policy
        samples_reals = isinstance(self._agent.action_space, spaces.Box)
        if samples_reals and self._info.action_values:
            raise UsageError(
                f"This {self.name} samples real numbers, and its Box holds whole ones, so its "
                f"log-probabilities are not those of the actions taken. {WHAT_WORKS}"
            )
        if getattr(policy, "squash_output", False):
            raise self._not_described("squashes its actions")
        if hasattr(policy, "lstm_actor"):
            raise self._not_described("is recurrent")
        if samples_reals and not self.has_critic:
            raise UsageError(f"This {self.name} gives no probabilities. {WHAT_WORKS}")

    def _not_described(self, reason: str) -> UsageError:
        return UsageError(
            f"This {self.name} {reason}, so no softmax or plain Gaussian of one observation "
            f"describes it. {WHAT_WORKS}"
        )

    def parameters(self, observation: Any) -> np.ndarray:
        """The parameters of π(·|s), as the environment's `Distribution` takes them."""
        answer = self._ask(observation)
        try:
            return self._info.distribution.read_answer(answer)
        except ValueError as wanted:
            gave = label(repr(answer))
            raise UsageError(f"{self.name} must give {wanted}. It gave {gave}.") from None

    def value(self, observation: Any) -> float:
        if not self.has_critic:
            return 0
        return self._agent.policy.predict_values(self._batch(observation)).item()

    def _batch(self, observation: Any) -> Any:
        try:
            batch, _ = self._agent.policy.obs_to_tensor(observation)
        except (ValueError, AssertionError, KeyError) as error:
            raise UsageError(
                f"This {self.name} was trained on other observations: {label(error, 200)} "
                "Give record the environment with the wrappers that it was trained behind."
            ) from error
        return batch

    def _ask_model(self, observation: Any) -> Any:
        """Each action's probability or, for continuous actions, their means and σs."""
        policy = self._agent.policy
        space = self._agent.action_space
        batch = self._batch(observation)
        if not self.has_critic:  # Q-learning is certain of its action
            action = policy(batch, deterministic=True).item()
            return np.eye(space.n)[action]

        pi = policy.get_distribution(batch)
        if isinstance(space, spaces.Box):
            return pi.distribution.loc[0], pi.distribution.scale[0]
        # The choices are independent, so a combination's probability is the product of theirs.
        choices = _probabilities_by_choice(pi, space)
        return functools.reduce(np.multiply.outer, choices).ravel()


def _probabilities_by_choice(pi: Any, space: spaces.Space) -> list[np.ndarray]:
    """An action may be several choices at once, such as a direction and whether to fire."""
    if getattr(pi, "distributions", None):  # as MaskablePPO keeps them
        categoricals = pi.distributions
    elif isinstance(space, spaces.MultiBinary):
        chances_of_on = as_numbers(pi.distribution.probs).ravel()
        return [np.array([1 - chance, chance]) for chance in chances_of_on]
    elif isinstance(pi.distribution, list):
        categoricals = pi.distribution
    else:
        categoricals = [pi.distribution]
    return [as_numbers(categorical.probs[0]) for categorical in categoricals]
