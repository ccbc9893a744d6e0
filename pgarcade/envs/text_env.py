"""A text task as an environment. A state is the text so far, and an action is the next token."""

import math

import numpy as np

from pgarcade.data.distributions.base import as_numbers
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.envs.text import TASKS, answer_tokens, task_of
from pgarcade.envs.texts import PADDING
from pgarcade.envs.vocabulary import Vocabulary
from pgarcade.errors import RunError, UsageError
from pgarcade.text import label, shown

MAX_TEXT_TOKENS = 750  # in a prompt and its answer
MAX_BATCH_TOKENS = 2**15  # in all the answers of a batch


class TextEnv(BatchEnv):
    """An observation is a row of `Texts`. A copy whose answer has ended waits for `reset`."""

    def __init__(
        self, settings: EnvSettings, copies: int, vocabulary: Vocabulary, held_out: bool = False
    ) -> None:
        self.info = TASKS[settings.env]
        self.copies = copies
        self.vocabulary = vocabulary
        self.tokens = answer_tokens(settings)
        self._rng = np.random.default_rng(0)
        self._all_prompts, self._reward = task_of(settings, held_out)
        if copies * self.tokens > MAX_BATCH_TOKENS:
            raise UsageError(
                f"A batch's answers would be past the limit of {MAX_BATCH_TOKENS:,} tokens. "
                "Lower envs or tokens."
            )
        for prompt in self._all_prompts:
            self._check(prompt)

    def _check(self, prompt: str) -> None:
        tokens = self.vocabulary.encode(prompt)
        longest_text = MAX_TEXT_TOKENS
        if self.vocabulary.context:
            longest_text = min(longest_text, self.vocabulary.context)
        room = longest_text - self.tokens
        if not 0 < len(tokens) <= room:
            raise UsageError(
                f"The prompt {label(prompt, 40)!r} has {len(tokens):,} tokens. Beside an answer "
                f"of {self.tokens}, there is room for 1 to {max(room, 0):,}."
            )
        if max(tokens) >= self.vocabulary.size:
            raise UsageError(f"The prompt {label(prompt, 40)!r} has a token that the model lacks.")

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        shuffled = self._rng.permutation(len(self._all_prompts))
        one_for_each_group = np.resize(shuffled, math.ceil(self.copies / group))
        dealt = one_for_each_group.repeat(group)[: self.copies]
        self.prompts = [self._all_prompts[index] for index in dealt]

        encoded = [self.vocabulary.encode(prompt) for prompt in self.prompts]
        width = max(len(tokens) for tokens in encoded)
        self._prompt_tokens = np.full((self.copies, width), PADDING, np.int32)
        for row, tokens in zip(self._prompt_tokens, encoded, strict=True):
            row[-len(tokens) :] = tokens
        self._answers = np.full((self.copies, self.tokens), PADDING, np.int32)
        self._lengths = np.zeros(self.copies, int)
        return self._observations()

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        if active is None:
            active = np.ones(self.copies, bool)
        self._answers[active, self._lengths[active]] = actions[active]
        self._lengths[active] += 1

        is_full = self._lengths == self.tokens
        has_stopped = np.isin(actions, list(self.vocabulary.end_tokens))
        ended = active & (is_full | has_stopped)
        rewards = np.zeros(self.copies)
        for copy in np.flatnonzero(ended).tolist():
            rewards[copy] = self._pay(copy)
        return Transition(
            observations=self._observations(),
            rewards=rewards,
            terminated=ended,
            truncated=np.zeros_like(ended),
            final_observations=None,
        )

    def _observations(self) -> np.ndarray:
        return np.hstack([self._prompt_tokens, self._answers])

    def _pay(self, copy: int) -> float:
        tokens = self._answers[copy, : self._lengths[copy]]
        answer = self.vocabulary.answer(tokens.tolist())
        paid = self._reward(self.prompts[copy], answer)
        reward = as_numbers(paid)
        if reward.size != 1 or not np.isfinite(reward).all():
            raise RunError(
                f"{self._reward} gave {shown(paid)} for {answer[:60]!r}. "
                "It must be a finite number."
            )
        return reward.item()
