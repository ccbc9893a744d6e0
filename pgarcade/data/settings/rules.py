"""Checks for single values, shared by run settings and talk scripts."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from pgarcade.data.settings import tagged
from pgarcade.errors import UsageError, unknown
from pgarcade.text import label
from pgarcade.user_code import Given

# A rule takes a setting's name and a value, typed or as text, and returns the clean value.
Rule = Callable[[str, Any], Any]


def between(low: float, high: float, kind: type = float) -> Rule:
    def rule(name: str, value: Any) -> Any:
        try:
            parsed = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            parsed = math.nan
        if not low <= parsed <= high or (kind is int and not parsed.is_integer()):
            noun, given = "a whole number" if kind is int else "a number", str(value)[:40]
            raise UsageError(f"{name} must be {noun} from {low:,} to {high:,}, not {given!r}.")
        return kind(parsed)

    return rule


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
    return math.inf if speed == "max" else float(between(0.01, 100)(name, speed))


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
    if not isinstance(value, str):
        problem = f"{name} must be text or, from Python, a class or a function."
        hint = " Training needs many copies, so give a function that makes one."
        raise UsageError(f"{problem} It is {label(repr(value))}.{hint if name == 'env' else ''}")
    return value if isinstance(value, Given) else words(name, value)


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
