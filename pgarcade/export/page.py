"""One HTML file that asks for nothing else, from the sources in assets/page."""

import base64
import gzip
import html
import json
import string
from typing import Any

from pgarcade import paths
from pgarcade.render.fonts import BOLD, PLAIN
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.palette import CSS, DARK, LIGHT, css_variables
from pgarcade.render.view import View
from pgarcade.text import plain

FONTS = {"plain": PLAIN, "bold": BOLD}
UPRIGHT = (800, 1300)  # a phone's screen, less a row of buttons


def page(kind: str, title: str, data: dict[str, Any], drawing: Drawing, stills: list[str]) -> str:
    """`stills` are markup, and are all that shows where scripts are off."""

    def source(name: str) -> str:
        return (paths.ASSETS / "page" / name).read_text(encoding="utf-8")

    text = json.dumps(data, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    text, body, script = (
        plain(text),
        source(f"{kind}.html"),
        source("common.js") + source(f"{kind}.js"),
    )
    letters = "".join({*text, *title, *body, *script, *"".join(stills), *string.printable[:95]})
    fonts = (f"--{name}:{drawing.needs_all(letters, font)};" for name, font in FONTS.items())
    return string.Template(source("page.html")).substitute(
        title=html.escape(plain(title)),
        fonts="".join(fonts),
        dark=css_variables(DARK),
        light=css_variables(LIGHT),
        style=source("page.css"),
        definitions=drawing.definitions(),
        stills="".join(stills),
        body=body,
        data=base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode(),
        script=script,
    )


def still(drawing: Drawing, view: View, words: str) -> str:
    picture = drawing.svg(lay_out(view, UPRIGHT, CSS))
    return f"<figure>{picture}<figcaption>{html.escape(plain(words))}</figcaption></figure>"
