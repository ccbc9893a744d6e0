"""Colours for the terminal, the window and exported charts.

They follow Okabe and Ito's set, whose blue and orange stay apart under colour blindness.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    background: str
    surface: str
    line: str
    muted: str
    text: str
    up: str  # a reward, or a weight that raises a probability
    down: str
    accent: str
    series: tuple[str, ...]

    def signed(self, value: float) -> str:
        return self.up if value > 0 else self.down if value < 0 else self.muted

    def by_sign(self, text: str) -> str:
        return {"+": self.up, "−": self.down}.get(text.lstrip("~")[:1], self.text)


DARK = Palette(
    background="#0d1117",
    surface="#1a2230",
    line="#39465a",
    muted="#9aa7b8",
    text="#eef2f7",
    up="#56b4e9",
    down="#f0a030",
    accent="#f0e442",
    series=("#56b4e9", "#f0a030", "#2fc79a", "#e58fc0", "#f0e442", "#f2703a", "#9d9dff", "#eef2f7"),
)
LIGHT = Palette(
    background="#fbfaf7",
    surface="#e9e7e0",
    line="#b4b8bf",
    muted="#555e6b",
    text="#14181f",
    up="#00629b",
    down="#a84400",
    accent="#7a2d8f",
    series=("#00629b", "#b86e00", "#007a59", "#b04a85", "#6b6400", "#c23b00", "#4b4bd0", "#14181f"),
)


def mix(first: str, second: str, share: float) -> str:
    """`share` of the way from one colour to another."""
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


MARKERS = "●■▲◆▼✚✖★"  # so that shape tells series apart as well as colour
