"""The palettes, as Textual themes."""

from textual.theme import Theme

from pgarcade.render.palette import DARK, LIGHT, Palette

DARK_THEME = "pgarcade-dark"
LIGHT_THEME = "pgarcade-light"
PALETTES = {DARK_THEME: DARK, LIGHT_THEME: LIGHT}


def theme_of(name: str, colours: Palette) -> Theme:
    return Theme(
        name,
        primary=colours.series[0],
        accent=colours.accent,
        warning=colours.alert,
        error=colours.alert,
        foreground=colours.text,
        background=colours.background,
        surface=colours.surface,
        panel=colours.line,
        dark=colours is DARK,
        variables={"text-muted": colours.muted, "footer-key-foreground": colours.accent},
    )
