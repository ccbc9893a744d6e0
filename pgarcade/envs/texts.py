"""A language model's states: each is a prompt, and as much of its answer as has been written."""

from dataclasses import dataclass
from typing import Self

import numpy as np

PADDING = -1


@dataclass(frozen=True)
class Texts:
    """Token ids, with a row for each text. An observation is a prompt, then its answer."""

    prompts: np.ndarray  # padded on the left, so that every answer starts in one column
    answers: np.ndarray  # padded on the right

    @classmethod
    def from_observations(cls, observations: np.ndarray, answer_tokens: int) -> Self:
        return cls.trimmed(observations[:, :-answer_tokens], observations[:, -answer_tokens:])

    @classmethod
    def trimmed(cls, prompts: np.ndarray, answers: np.ndarray) -> Self:
        """Without the columns that hold only padding."""
        used_by_prompts = (prompts != PADDING).any(axis=0)
        used_by_answers = (answers != PADDING).any(axis=0)
        return cls(prompts[:, used_by_prompts], answers[:, used_by_answers])

    @property
    def prompt_lengths(self) -> np.ndarray:
        return (self.prompts != PADDING).sum(axis=1)

    @property
    def answer_lengths(self) -> np.ndarray:
        return (self.answers != PADDING).sum(axis=1)

    def take(self, rows: np.ndarray) -> Self:
        return self.trimmed(self.prompts[rows], self.answers[rows])

    def longest(self) -> tuple[Self, np.ndarray]:
        """Return the texts that no other continues, and for each text, one of them that it begins.

        For "a|", "a|b", "a|bc" and "a|d", that is ["a|bc", "a|d"] and [0, 0, 0, 1].
        """
        rows = np.hstack([self.prompts, self.answers])
        # Padding sorts first, so a text that is continued comes just before its continuation.
        order = np.lexsort(rows.T[::-1])
        prompts = self.prompts[order]
        answers = self.answers[order]
        same_prompt = (prompts[:-1] == prompts[1:]).all(axis=1)
        same_or_unwritten = (answers[:-1] == answers[1:]) | (answers[:-1] == PADDING)
        is_continued = same_prompt & same_or_unwritten.all(axis=1)
        is_longest = np.append(~is_continued, True)

        # Each text begins the next longest one in that order.
        longest_ones_before = is_longest.cumsum() - is_longest
        within = np.empty(len(rows), int)
        within[order] = longest_ones_before
        return self.take(order[is_longest]), within
