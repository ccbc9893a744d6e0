"""Keeping outside text harmless, and writing numbers the same way everywhere."""

import math
import re
from collections.abc import Iterator, Sequence

# C0 and C1 controls, the bidirectional overrides that reorder a line, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """Text that cannot drive a terminal. Line breaks stay."""
    return _CONTROLS.sub("", str(text).replace("\t", " "))


def label(text: object, limit: int = 60) -> str:
    """Plain text on one line, of bounded length."""
    line = " ".join(plain(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def csv_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@")) else text


def number(value: float | None, digits: int = 2, sign: bool = True) -> str:
    """A short number for the screen. Unknown is a dot, never a zero."""
    if value is None or math.isnan(value):
        return "·"
    if value == 0:
        return f"{0:.{digits}f}"
    plus = "+" if sign else ""
    if abs(value) >= 1e5:
        text = f"{value:{plus}.0e}"
    else:
        whole_digits = len(str(int(abs(value))))
        text = f"{value:{plus}.{min(digits, max(0, 5 - whole_digits))}f}"
    return text.replace("-", "−")


def score(value: float | None) -> str:
    """Like `number`, with no needless decimals."""
    exact = (digits for digits in (0, 1) if value is not None and round(value, digits) == value)
    return number(value, next(exact, 2))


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
