"""Values that JSON or TOML has no word for, written as a table that names the type.

The tuple (1, None) is {"tuple": [1, {"none": true}]}. Only the types listed here are ever built.
"""

import datetime
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

MAX_DEPTH = 32

_NUMPY_NAMES = (
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "str",
)
_NUMPY = [np.dtype(name).type for name in _NUMPY_NAMES]
# What makes a value from each tag's contents.
_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "none": lambda _: None,
    "tuple": tuple,
    "table": dict,
    "path": Path,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    **{f"numpy.{kind.__name__}": kind for kind in _NUMPY},
}


def pack(value: Any, depth: int = 0) -> Any:
    """Raises ValueError, naming the part that cannot be written."""
    if depth > MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    kind = type(value)  # exactly: a subclass would come back as its parent
    if kind in (bool, int, float):
        return value
    if kind is str:
        return value.encode().decode()  # a lone surrogate has no place in a UTF-8 file
    if kind is list:
        return [pack(each, depth + 1) for each in value]
    if kind is tuple:
        return {"tuple": [pack(each, depth + 1) for each in value]}
    if kind is dict:
        pairs = [[pack(key, depth + 1), pack(each, depth + 1)] for key, each in value.items()]
        return {"table": pairs}
    if value is None:
        return {"none": True}
    if isinstance(value, Path):
        return {"path": pack(str(value))}
    if kind in _NUMPY:
        return {f"numpy.{kind.__name__}": pack(value.item())}
    if kind in (datetime.date, datetime.time, datetime.datetime):
        time_zone = getattr(value, "tzinfo", None)
        if time_zone is not None and not isinstance(time_zone, datetime.timezone):
            raise ValueError("its time zone is not a fixed offset")
        return {kind.__name__: value.isoformat()}
    raise ValueError(f"it holds a value of the type {kind.__name__}")


def unpack(packed: Any) -> Any:
    """Raises ValueError for anything that names no type, or does not fit the one it names."""
    if isinstance(packed, list):
        return [unpack(each) for each in packed]
    if not isinstance(packed, dict):
        return packed
    try:
        (tag,) = packed
        build = _BUILDERS[tag]
        return build(unpack(packed[tag]))
    except (KeyError, TypeError, OverflowError) as error:
        raise ValueError("not a tagged value") from error


def texts_in(value: Any) -> Iterator[str]:
    """Every text and path inside the value, a table's keys included."""
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, dict):
        yield from texts_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from texts_in(each)
