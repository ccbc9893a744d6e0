"""One HTML file that asks for nothing else, from the sources in assets/page."""

import base64
import gzip
import html
import json
from string import Template
from typing import Any

from pgarcade import paths
from pgarcade.render.palette import DARK, LIGHT


def page(kind: str, title: str, data: dict[str, Any]) -> str:
    def source(name: str) -> str:
        return (paths.ASSETS / "page" / name).read_text(encoding="utf-8")

    palettes = {
        theme: {name: colour for name, colour in vars(palette).items() if name != "series"}
        for theme, palette in (("dark", DARK), ("light", LIGHT))
    }
    text = json.dumps({**data, "palettes": palettes}, separators=(",", ":"), allow_nan=False)
    return Template(source("page.html")).substitute(
        title=html.escape(title),
        style=source("page.css"),
        body=source(f"{kind}.html"),
        data=text.replace("<", "\\u003c"),  # so that no name can close the script
        script=source("common.js") + source(f"{kind}.js"),
    )


def packed(data: object) -> str:
    """JSON, gzipped and in base64, for `unpack` in common.js."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
