"""Dividing a batch of texts among forward passes, so that no batch can use up the memory."""

from dataclasses import dataclass

import numpy as np

from pgarcade.envs.texts import Texts

MOST_LOGITS = 4_000_000
MOST_PROMPT_TOKENS = 800  # each leaves activations in every layer, for the backward pass
MOST_CACHED_TOKENS = 5000  # each leaves only its keys and values


@dataclass(frozen=True)
class PassLimits:
    vocabulary_size: int
    shares_prompts: bool

    def for_reading(self, texts: Texts) -> list[np.ndarray]:
        """Which texts go in each pass. All the beginnings of one answer go together."""
        longest, within = texts.longest()
        width = longest.answers.shape[1]
        pass_of_answer = self._number_passes(longest, width, logits_each=width + 1)
        return _members(pass_of_answer[within])

    def for_writing(self, prompts: Texts, answer_tokens: int) -> list[np.ndarray]:
        """Which prompts have their answers written side by side."""
        return _members(self._number_passes(prompts, answer_tokens, logits_each=1))

    def _number_passes(self, texts: Texts, answer_tokens: int, logits_each: int) -> np.ndarray:
        """Fill each pass in turn, from the shortest prompts up, and return each text's pass."""
        prompt_ids = np.unique(texts.prompts, axis=0, return_inverse=True)[1]
        lengths = texts.prompt_lengths
        pass_of_text = np.zeros(len(lengths), int)
        current_pass = 0
        taken: list[int] = []  # the prompt of each text in the current pass
        for text in np.lexsort((prompt_ids, lengths)):
            taken.append(prompt_ids[text])
            prompts_to_read = len(set(taken)) if self.shares_prompts else len(taken)
            is_too_large = (
                len(taken) * logits_each * self.vocabulary_size > MOST_LOGITS
                or prompts_to_read * lengths[text] > MOST_PROMPT_TOKENS
                or len(taken) * (lengths[text] + answer_tokens) > MOST_CACHED_TOKENS
            )
            if is_too_large and len(taken) > 1:
                current_pass += 1
                taken = taken[-1:]
            pass_of_text[text] = current_pass
        return pass_of_text


def _members(pass_of_text: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(pass_of_text == number) for number in np.unique(pass_of_text)]
