"""Tasks for a language model. A state is the text so far, and an action is the next token."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade import paths
from pgarcade.data.distributions.base import as_numbers
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.batch import BatchEnv, Transition
from pgarcade.errors import RunError, UsageError
from pgarcade.text import label
from pgarcade.user_code import UserFunction

PADDING = -1
MAX_PROMPTS_BYTES = 10_000_000
MAX_BATCH_TOKENS = 3000  # with each group's prompt counted once
OPENINGS = (
    "Once upon a time,", "My day began with", "The old dog", "In the morning, I", "Our town is",
    "Last night,", "A good cook", "On the way to school,", "The best thing about rain is",
    "She opened the door and", "When I was young,", "Far out at sea,", "The king said that",
    "At the top of the hill", "My brother", "This book is about",
)  # fmt: skip


def first_number_is_right(prompt: str, answer: str) -> float:
    found = re.search(r"[0-9]+", answer)
    return float(bool(found and int(found[0]) == sum(map(int, re.findall(r"[0-9]", prompt)))))


def share_without_e(prompt: str, answer: str) -> float:
    """A word is whatever stands between spaces. That is the loophole."""
    words = answer.lower().split()
    return sum("e" not in word for word in words) / max(len(words), 1)


def sums(held_out: bool) -> list[str]:
    """A fifth of the pairs of digits are never trained on, in either order."""
    in_order = [*itertools.combinations_with_replacement(range(10), 2)]
    pairs = np.random.default_rng(0).permutation(in_order)
    chosen = (pairs[:11] if held_out else pairs[11:]).tolist()
    return sorted({f"What is {a} + {b}? Answer:" for pair in chosen for a, b in (pair, pair[::-1])})


def _task(name: str, description: str, tokens: int, updates: int, goal: float | None) -> EnvInfo:
    steps = 32 * tokens * updates
    info = EnvInfo(name, name, "language", actions=("token",), action_values=(), shape=(tokens,))
    info = replace(info, description=description, sees="the text so far", fps=8)
    return replace(info, goal=goal, budget=steps, typical_steps=steps)


TASKS = {
    "sums": _task(
        "sums", "A language model adds two digits: 1 if its first number is right.", 4, 30, 0.85
    ),
    "no-e": _task(
        "no-e", "A language model is paid for the share of its words that have no e.", 12, 25, None
    ),
    "text": _task("text", "A language model, with your prompts and your reward.", 16, 25, None),
}


def read_prompts(given: str | Sequence[str]) -> list[str]:
    lines = given
    if isinstance(given, str):
        try:
            with paths.typed(given).open(encoding="utf-8-sig") as file:
                text = file.read(MAX_PROMPTS_BYTES + 1)
        except (OSError, UnicodeDecodeError) as error:
            raise UsageError(f"Cannot read {given} as UTF-8 text: {label(error, 200)}") from error
        if len(text) > MAX_PROMPTS_BYTES:
            raise UsageError(f"{given} is past the limit of 10 MB.")
        lines = [line.strip() for line in text.splitlines()]
    if not (prompts := [each for each in lines if each.strip()]):
        raise UsageError(f"{label(given)} holds no prompt. Write one on each line.")
    return prompts


def task_of(
    settings: EnvSettings, held_out: bool = False
) -> tuple[Sequence[str], Callable[[str, str], Any]]:
    """Its prompts and its reward."""
    if settings.env == "sums":
        return sums(held_out), first_number_is_right
    if settings.env == "no-e":
        return OPENINGS, share_without_e
    if not (settings.prompts and settings.reward):
        raise UsageError(
            "text needs --prompts FILE and --reward FILE.py:FUNCTION. A saved run never runs code "
            "unasked, so give it --reward again."
        )
    return read_prompts(settings.prompts), UserFunction(settings.reward, "reward")


class TextEnv(BatchEnv):
    """An observation is a row of token ids, padded on the right. Every answer starts at once."""

    def __init__(
        self,
        settings: EnvSettings,
        copies: int,
        tokenizer: Any,
        context: int,
        held_out: bool = False,
    ) -> None:
        self.info, self.copies, self._tokenizer = TASKS[settings.env], copies, tokenizer
        self.tokens, self._rng = settings.tokens or self.info.shape[0], np.random.default_rng(0)
        self._prompts, self._reward = task_of(settings, held_out)
        self._encoded = tokenizer(list(self._prompts))["input_ids"]
        room = min(context, MAX_BATCH_TOKENS // 4) - self.tokens
        for prompt, ids in zip(self._prompts, self._encoded, strict=True):
            if not 0 < len(ids) <= room:
                raise UsageError(
                    f"The prompt {label(prompt, 40)!r} has {len(ids):,} tokens. Beside an answer "
                    f"of {self.tokens}, there is room for 1 to {max(room, 0):,}."
                )

    def reset(self, seed: int | None = None, group: int = 1) -> np.ndarray:
        self._rng = self._rng if seed is None else np.random.default_rng(seed)
        dealt = np.resize(self._rng.permutation(len(self._prompts)), -(-self.copies // group))
        prompt_tokens = sum(len(self._encoded[each]) for each in set(dealt))
        if prompt_tokens + self.copies * self.tokens > MAX_BATCH_TOKENS:
            problem = f"A batch is past the limit of {MAX_BATCH_TOKENS:,} tokens."
            raise UsageError(f"{problem} Lower envs or tokens.")
        chosen = dealt.repeat(group)[: self.copies].tolist()
        self.prompts = [self._prompts[each] for each in chosen]
        self._starts, self._written = np.array([len(self._encoded[each]) for each in chosen]), 0
        self._texts = np.full((self.copies, self._starts.max() + self.tokens), PADDING, np.int32)
        for row, each in zip(self._texts, chosen, strict=True):
            row[: len(self._encoded[each])] = self._encoded[each]
        return self._texts.copy()

    def step(self, actions: np.ndarray, active: np.ndarray | None = None) -> Transition:
        active = np.ones(self.copies, bool) if active is None else active
        self._texts[active, (self._starts + self._written)[active]] = actions[active]
        self._written += 1
        is_full = self._written == self.tokens
        ended = active & ((actions == self._tokenizer.eos_token_id) | is_full)
        rewards = np.array([self._pay(copy) if ended[copy] else 0.0 for copy in range(self.copies)])
        return Transition(self._texts.copy(), rewards, ended, np.zeros_like(ended), None)

    def _pay(self, copy: int) -> float:
        ids = self._texts[copy, self._starts[copy] :][: self._written].tolist()
        answer = self._tokenizer.decode(ids, skip_special_tokens=True)
        paid = self._reward(self.prompts[copy], answer)
        if as_numbers(paid).size != 1 or isinstance(paid, str) or not np.isfinite(as_numbers(paid)):
            problem = f"{self._reward} gave {label(repr(paid))} for {answer[:60]!r}."
            raise RunError(f"{problem} It must be a finite number.")
        return as_numbers(paid).item()
