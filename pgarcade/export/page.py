"""One HTML file that needs nothing else, put together from the sources in assets/page."""

import base64
import gzip
import html
import json
import string
from collections.abc import Mapping

from pgarcade import paths
from pgarcade.render.fonts import BOLD, PLAIN
from pgarcade.render.layout import lay_out
from pgarcade.render.painters.svg import Drawing
from pgarcade.render.palette import CSS, DARK, LIGHT, css_variables
from pgarcade.render.view import View
from pgarcade.text import plain

FONTS = {"plain": PLAIN, "bold": BOLD}
UPRIGHT = (800, 1300)  # a phone's screen, less a row of buttons
ASCII = string.ascii_letters + string.digits + string.punctuation + " "

JsonObject = dict[str, object]


def page(
    kind: str, title: str, data: Mapping[str, object], drawing: Drawing, stills: list[str]
) -> str:
    """`kind` names an HTML file and a script in assets/page. The script reads `data`.

    `stills` are markup, and are all that shows where scripts are off.
    """
    data_json = plain(json.dumps(data, separators=(",", ":"), allow_nan=False, ensure_ascii=False))
    body = _source(f"{kind}.html")
    script = _source("common.js") + _source(f"{kind}.js")
    stills_markup = "".join(stills)
    all_text = data_json + title + body + script + stills_markup + ASCII
    fonts = _font_variables(drawing, all_text)  # before the definitions, which embed the fonts
    return string.Template(_source("page.html")).substitute(
        title=html.escape(plain(title)),
        fonts=fonts,
        dark=css_variables(DARK),
        light=css_variables(LIGHT),
        style=_source("page.css"),
        definitions=drawing.definitions(),
        stills=stills_markup,
        body=body,
        data=_packed(data_json),
        script=script,
    )


def still(drawing: Drawing, view: View, words: str) -> str:
    """A View with a caption, as markup."""
    picture = drawing.svg(lay_out(view, UPRIGHT, CSS))
    return f"<figure>{picture}<figcaption>{html.escape(plain(words))}</figcaption></figure>"


def _source(name: str) -> str:
    return (paths.ASSETS / "page" / name).read_text(encoding="utf-8")


def _font_variables(drawing: Drawing, text: str) -> str:
    """CSS that names each font. The page embeds only the letters that are in this text."""
    letters = "".join(set(text))
    return "".join(f"--{name}:{drawing.needs_all(letters, font)};" for name, font in FONTS.items())


def _packed(text: str) -> str:
    """With no time stamp, so that the same run gives the same page."""
    compressed = gzip.compress(text.encode(), compresslevel=6, mtime=0)
    return base64.b64encode(compressed).decode()
