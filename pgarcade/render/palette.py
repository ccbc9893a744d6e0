"""The colours of the terminal, the window and the pages. Each quantity has one, everywhere.

tests/render/test_look.py holds them apart under the three kinds of colour blindness.
"""

from dataclasses import dataclass, fields
from functools import lru_cache

MARKERS = "●■▲◆▼✚✖★"  # so that shape tells series apart as well as colour


@dataclass(frozen=True)
class Palette:
    background: str
    surface: str
    line: str
    muted: str
    text: str
    up: str  # praise: a reward, or a weight that raises a probability. Nothing else has it
    down: str  # blame
    accent: str  # this step, and the action that was drawn
    value: str  # V, the critic's or the true one
    visits: str  # d(s)
    alert: str
    series: tuple[str, ...]

    def of_series(self, index: int) -> str:
        return self.series[index % len(self.series)]

    def signed(self, value: float) -> str:
        if value > 0:
            return self.up
        if value < 0:
            return self.down
        return self.muted

    def tint(self, share: float) -> str:
        """Behind text: praise or blame, from −1 to 1."""
        strength = 0.5 * abs(share) ** 0.6  # so that a small share still shows
        return mix(self.surface, self.signed(share), strength)

    def by_sign(self, text: str) -> str:
        """The colour of a number that is already written. A ~ before it marks an estimate."""
        written = text.lstrip("~")
        if written.startswith("+"):
            return self.up
        if written.startswith("−"):
            return self.down
        return self.text


DARK = Palette(
    background="#0e1022",
    surface="#1b1f3b",
    line="#3d4470",
    muted="#a6add3",
    text="#f5f6ff",
    up="#2fb4ff",
    down="#ff8426",
    accent="#ffee70",
    value="#cdb4ff",
    visits="#1fd6b8",
    alert="#ff6b8b",
    series=("#6ff0b4", "#e8609f", "#f5f6ff", "#8a6cf0", "#b7e04a", "#2f9e78", "#ffc2dc", "#9aa0b8"),
)
LIGHT = Palette(
    background="#fcfaf5",
    surface="#edeae2",
    line="#b5b4c2",
    muted="#545873",
    text="#16182e",
    up="#0068c9",
    down="#b34400",
    accent="#6b2a8c",
    value="#6a55c0",
    visits="#00756a",
    alert="#b3123e",
    series=("#00804a", "#8f1a78", "#16182e", "#7460cf", "#5c6e00", "#0d4a3a", "#b3568c", "#6d7187"),
)
ROLES = [field.name for field in fields(Palette) if field.name != "series"]
# For a web page, whose style sheet gives each name the colour of the theme in use.
CSS = Palette(
    **{role: f"var(--{role})" for role in ROLES},
    series=tuple(f"var(--s{index})" for index in range(len(MARKERS))),
)


def marker(index: int) -> str:
    """The symbol of a chart's series."""
    return MARKERS[index % len(MARKERS)]


def css_variables(colours: Palette) -> str:
    declarations = [f"--{role}:{getattr(colours, role)};" for role in ROLES]
    declarations += [f"--s{index}:{colour};" for index, colour in enumerate(colours.series)]
    return "".join(declarations)


def rgb(colour: str) -> tuple[int, ...]:
    """The three channels of #rrggbb."""
    return tuple(bytes.fromhex(colour.removeprefix("#")))


@lru_cache(maxsize=4096)
def mix(first: str, second: str, share: float) -> str:
    """`share` of the way from one colour to another."""
    if not (first.startswith("#") and second.startswith("#")):
        # Only the browser knows what a CSS variable holds.
        return f"color-mix(in srgb,{first},{second} {share:.0%})"
    pairs = zip(rgb(first), rgb(second), strict=True)
    channels = [round(start + (end - start) * share) for start, end in pairs]
    return "#" + bytes(channels).hex()
