"""Putting one wrong value somewhere in a nested document."""

import functools
import operator

from hypothesis import strategies as st

GONE = object()
ODD_VALUES = [
    *(GONE, True, False, 0, -1, 1, 3, 0.5, 10**15, 10**40, 1e300, float("nan"), float("-inf")),
    *("", "1", "x" * 300, "\x00", "~nobody-at-all/a", "[/b]\x1b[31m", "a:b", ".", "²"),
    *([], [[]], [1], ["a"], [{}], {}, {"a": 1}),
]


def places(node, start=()):
    """The path to every value. Of a list, only the last entry."""
    entries = node.items() if isinstance(node, dict) else []
    for key, child in list(enumerate(node))[-1:] if isinstance(node, list) else entries:
        yield (*start, key)
        yield from places(child, (*start, key))


def edits(document, *more_values):
    """Pairs of a place and a value."""
    values = st.sampled_from([*more_values, *ODD_VALUES])
    return st.tuples(st.sampled_from(list(places(document))), values)


def put(document, place, value):
    parent = functools.reduce(operator.getitem, place[:-1], document)
    if value is GONE:
        del parent[place[-1]]
    else:
        parent[place[-1]] = value
    return document
