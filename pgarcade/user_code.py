"""A person's own function: named as FILE.py:FUNCTION, or handed over from Python."""

import inspect
import re
import runpy
import traceback
from collections.abc import Callable
from typing import Any, Self

from pgarcade import paths
from pgarcade.errors import RunError, UsageError
from pgarcade.text import label

FROM_PYTHON = "<python>:"


class Given(str):
    """A class or function in a setting. It is a name to whatever shows or saves it."""

    function: Callable[..., Any]

    def __new__(cls, function: Callable[..., Any]) -> Self:
        named = getattr(function, "func", function)  # as of a functools.partial
        name = re.sub(r"\W", "", getattr(named, "__name__", type(named).__name__))
        given = super().__new__(cls, FROM_PYTHON + (name[:100] or "function"))
        given.function = function
        return given

    def __reduce__(self) -> tuple[Any, ...]:
        return Given, (self.function,)

    def __deepcopy__(self, _: object) -> Self:
        return self


def asking_again(setting: str, name: str) -> str:
    """A file never chooses what code is run, so this says how the person can."""
    if not name.startswith(FROM_PYTHON):
        return f"If you trust that code, repeat it: --{setting} {name}"
    name, place = name.removeprefix(FROM_PYTHON), "module" if setting == "env" else "FILE.py"
    return (
        f"It was given from Python, and a file holds no code. Give it again: {setting}={name} in "
        f"Python, or --{setting} {place}:{name}"
    )


class UserFunction:
    """Its failures name the line of the person's own file."""

    def __init__(self, reference: str, setting: str) -> None:
        file, _, self._name = reference.rpartition(":")
        self._path = str(paths.typed(file))
        if isinstance(reference, Given):
            self._function = reference.function
        elif reference.startswith(FROM_PYTHON):
            raise UsageError(f"{setting} is {reference!r}. {asking_again(setting, reference)}")
        elif not file or not self._name.isidentifier():
            raise UsageError(f"{setting} must be FILE.py:FUNCTION, not {reference!r}.")
        elif not paths.is_file(paths.typed(file)):
            raise UsageError(f"There is no file {file!r} for {setting}.")
        else:
            self._function = self._from_file(file)
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        self._line = code.co_firstlineno if code else 1
        if code and isinstance(reference, Given):
            self._path = code.co_filename

    def _from_file(self, file: str) -> Callable[..., Any]:
        try:
            function = runpy.run_path(self._path).get(self._name)
        except (Exception, SystemExit) as error:
            raise UsageError(self.explain(error, line=1)) from error
        if not callable(function):
            raise UsageError(f"{file} defines no function {self._name!r}.")
        return function

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._function(*arguments)
        except (Exception, SystemExit) as error:
            raise RunError(self.explain(error)) from error

    def __str__(self) -> str:
        return f"{self._path}, line {self._line}: {self._name}()"

    def explain(self, error: BaseException, line: int | None = None) -> str:
        line = line or self._line
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename == self._path:
                line = frame.lineno or line
        if isinstance(error, SyntaxError) and error.filename == self._path:
            line = error.lineno or line
        return f"{self._path}, line {line}: {type(error).__name__}: {label(error, 300)}"
