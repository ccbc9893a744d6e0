"""Keeping outside text harmless, and writing numbers the same way everywhere."""

import math
import re
from collections.abc import Iterator, Sequence

# C0 and C1 controls, separators, overrides that reorder a line, and what XML forbids.
_CONTROLS = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
ROUNDING_ERROR = 1e-14  # what is left of a difference that is really zero


def plain(text: object) -> str:
    """Text that cannot drive a terminal. Line breaks stay."""
    return _CONTROLS.sub("", str(text).replace("\t", " "))


def visible(text: str) -> str:
    """What a model wrote, with a sign for each line break and control code."""
    return _CONTROLS.sub("�", text.replace("\n", "↵").replace("\t", "→"))


def label(text: object, limit: int = 60) -> str:
    """Plain text on one line, of bounded length."""
    line = " ".join(plain(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def shown(value: object) -> str:
    """What somebody's function returned, for a message."""
    try:
        return label(repr(value))
    except ValueError:  # Python does not print a number of thousands of digits
        return "a vast number"


def csv_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@")) else text


def number(value: float | None, digits: int = 2, sign: bool = True) -> str:
    """A short number for the screen. Unknown is a dot, and only zero is written as zero."""
    if value is None or math.isnan(value):
        return "·"
    size, plus = abs(value), "+" if sign else ""
    if size < ROUNDING_ERROR:
        return f"{0:.{digits}f}"
    if size >= 1e5:
        text = f"{value:{plus}.0e}"
    elif size < 0.5 * 10**-digits:
        text = f"{value:{plus}.2g}"
    else:
        whole_digits = len(str(int(size)))
        text = f"{value:{plus}.{min(digits, max(0, 5 - whole_digits))}f}"
    return text.replace("-", "−")


def score(value: float | None) -> str:
    """A reward or a return, with no needless decimals."""
    if value and ROUNDING_ERROR <= abs(value) < 0.1:
        return f"{value:+.2g}".replace("-", "−")
    exact = (digits for digits in (0, 1) if value is not None and round(value, digits) == value)
    return number(value, next(exact, 2))


def digits_apart(before: float, after: float, least: int, most: int) -> int:
    """The fewest decimals that tell two numbers apart, or the least if none do."""
    enough = (d for d in range(least, most + 1) if f"{before:.{d}f}" != f"{after:.{d}f}")
    return next(enough, least)


def percent_change(before: float, after: float, least: int = 0) -> tuple[str, str]:
    """Two chances as percentages, in enough digits to show a small update."""
    digits = digits_apart(100 * before, 100 * after, least, 3)
    return f"{before:.{digits}%}", f"{after:.{digits}%}"


def figure(value: float | None) -> str:
    """Five significant digits, for the lab, whose numbers come in every size."""
    if value is None:
        return "·"
    return "0" if abs(value) < 1e-10 else f"{value:+.5g}".replace("-", "−")


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.0f} hours"


def count(value: float) -> str:
    """950, 12.5k, 250k, 1.25M."""
    if value >= 999_500:
        return f"{value / 1e6:.3g}M"
    return f"{value / 1e3:.3g}k" if value >= 1000 else f"{value:.0f}"


def in_columns(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> Iterator[str]:
    """A table's lines. `right` lists the columns to align that way."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(widths[i]) if i in right else cell.ljust(widths[i])
            for i, cell in enumerate(row)
        )
        yield "  ".join(cells).rstrip()
