"""Checks for single values, shared by run settings and talk scripts."""

import math
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from pgarcade.data.settings import tagged
from pgarcade.errors import UsageError, unknown
from pgarcade.text import label
from pgarcade.user_code import Given

MAX_WIDTH = 4096
MAX_DEPTH = 100
MAX_PROMPTS_LENGTH = 200_000

# A rule takes a setting's name and a value, typed or as text, and returns the clean value.
Rule = Callable[[str, Any], Any]


def between(low: float, high: float, kind: type = float) -> Rule:
    noun = "a whole number" if kind is int else "a number"

    def rule(name: str, value: Any) -> Any:
        number = _number_or_nan(value)
        is_of_kind = kind is not int or number.is_integer()
        if not (low <= number <= high and is_of_kind):
            given = str(value)[:40]
            raise UsageError(f"{name} must be {noun} from {low:,} to {high:,}, not {given!r}.")
        return kind(number)

    return rule


def _number_or_nan(value: Any) -> float:
    if isinstance(value, bool):
        return math.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def one_of(*choices: str) -> Rule:
    def rule(name: str, value: Any) -> str:
        choice = str(value).strip().lower().replace("_", "-")
        if choice not in choices:
            raise unknown(name, value, choices)
        return choice

    return rule


def word_or_number(*words: str) -> Rule:
    def rule(name: str, value: Any) -> str | float:
        try:
            float(value)
        except (TypeError, ValueError, OverflowError):
            return one_of(*words)(f"{name} (which may also be a number)", value)
        return between(-(10**9), 10**9)(name, value)

    return rule


def pace(name: str, value: Any) -> float:
    speed = word_or_number("max")(name, value)
    if speed == "max":
        return math.inf
    return between(0.01, 100)(name, speed)


def switch(name: str, value: Any) -> bool:
    return one_of("true", "false")(name, value) == "true"


def words(name: str, value: Any) -> str:
    if not isinstance(value, str) or len(value) > 1000:
        raise UsageError(f"{name} must be text, of 1,000 characters at most.")
    if re.search("[\0\ud800-\udfff]", value):  # no file could hold it, or be named by it
        raise UsageError(f"{name} holds a character that is not text.")
    return value.strip()


def code(name: str, value: Any) -> str:
    """The name of some code or, from Python, the class or function itself."""
    if callable(value):
        return Given(value)
    if isinstance(value, Given):
        return value
    if isinstance(value, str):
        return words(name, value)
    problem = (
        f"{name} must be text or, from Python, a class or a function. It is {label(repr(value))}."
    )
    if name == "env":
        problem += " Training needs many copies, so give a function that makes one."
    raise UsageError(problem)


def convolutions(name: str, value: Any) -> str:
    text = str(value).replace(" ", "").lower()
    layer = r"[1-9]\d{0,2}:[1-9]\d?:[1-9]\d?"
    if not re.fullmatch(rf"({layer}(,{layer}){{0,3}})?", text):
        raise UsageError(f"{name} must be up to 4 of channels:kernel:stride, as in 16:8:4,32:4:2.")
    return text


def widths(name: str, value: Any) -> int | tuple[int, ...]:
    """A lone number keeps the usual depth. A list, even of one, gives every layer."""
    if isinstance(value, str) and "," in value:
        value = value.strip(" [](),").split(",")
    if not isinstance(value, list | tuple):
        return between(0, MAX_WIDTH, int)(name, value)
    if not value:
        return 0
    between(0, MAX_DEPTH, int)(f"The number of {name} layers", len(value))
    return tuple(between(1, MAX_WIDTH, int)(f"Each of {name}", each) for each in value)


def prompts(name: str, value: Any) -> str | tuple[str, ...]:
    """The name of a file, or the prompts themselves."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, list | tuple):
        return words(name, value)
    all_texts = all(isinstance(each, str) for each in value)
    if not all_texts or sum(map(len, value)) > MAX_PROMPTS_LENGTH:
        problem = f"{name} must be texts, of {MAX_PROMPTS_LENGTH:,} characters in all."
        raise UsageError(f"{problem} Put more in a file.")
    return tuple(value)


def arguments(name: str, value: Any) -> dict[str, Any]:
    """Only what a checkpoint can hold, so that no run trains and then cannot be saved."""
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise UsageError(f"{name} must be a small table of key = value, with text for keys.")
    if "render_mode" in value:
        raise UsageError(f"pgarcade chooses render_mode itself: leave it out of {name}.")
    kept: dict[str, Any] = {}
    length = 0
    for key, each in value.items():
        try:
            length += len(f"{key}{each!r}")
            if length > 10_000:
                raise UsageError(f"{name} must be a small table, of 10,000 characters at most.")
            kept[tagged.pack(str(key))] = tagged.unpack(tagged.pack(each))
        except (ValueError, RecursionError) as error:
            raise UsageError(
                f"{key[:40]!r} in {name} could not be saved with the run: {error}. Use numbers, "
                "text, paths, dates, times or None, alone or in lists, tuples and tables."
            ) from error
    return kept
