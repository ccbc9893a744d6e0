"""The tasks for a language model. Each is a list of prompts, and a reward for an answer."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pgarcade import paths
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.errors import UsageError
from pgarcade.text import label
from pgarcade.user_code import UserFunction

MAX_PROMPTS_BYTES = 10_000_000
MAX_PROMPT_CHARACTERS = 20_000  # far more than the tokens that a prompt may have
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
    # Turning a vast prompt into tokens, only to refuse it, would take gigabytes.
    longest = max(prompts, key=len)
    if len(longest) > MAX_PROMPT_CHARACTERS:
        raise UsageError(
            f"The prompt {label(longest[:100], 40)!r} has {len(longest):,} characters, past the "
            f"limit of {MAX_PROMPT_CHARACTERS:,}. Write one prompt on each line."
        )
    return prompts


def answer_tokens(settings: EnvSettings) -> int:
    """The most that an answer may have."""
    return settings.tokens or TASKS[settings.env].shape[0]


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
    return read_prompts(settings.prompts), UserFunction(
        settings.reward, "reward", settings.step_timeout
    )
