"""A talk's page is the same, however many cores drew it."""

import os
import re
from dataclasses import dataclass

import pytest

from pgarcade.export import drawn_films, handout
from pgarcade.render.view import Click, View


@dataclass(frozen=True)
class Signed:
    """A figure that says which process drew it."""

    def lay_out(self, page, view, body):
        page.text(f"process {os.getpid()}", body.at(), 30, page.colours.text)


def share_among(monkeypatch, cores):
    monkeypatch.setattr(drawn_films, "usable_cores", lambda: cores)
    monkeypatch.setattr(drawn_films, "FRAMES_FOR_A_PROCESS", 1)


@pytest.mark.slow
def test_two_processes_write_the_page_that_one_would(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")  # or each font holds the time of its cutting
    still = View(heading=("End", "1/1"))
    clicks = [
        Click(1, still, notes="", before=(View(title="Zq", maths=(r"\nabla\pi",)),)),
        Click(2, still, notes="", before=(View(title="Jx", maths=(r"\sum\gamma",)),)),
    ]
    pages = []
    for cores in (1, 2):
        share_among(monkeypatch, cores)
        handout.write(tmp_path / f"{cores}.html", clicks, light=False, notes=False)
        pages.append((tmp_path / f"{cores}.html").read_text("utf-8"))
    assert pages[0] == pages[1]
    assert pages[1].count('fill-rule="evenodd"') == 4  # the films' symbols, which no still has


@pytest.mark.slow
def test_a_long_talk_is_drawn_by_other_processes(monkeypatch):
    share_among(monkeypatch, cores=2)
    click = Click(1, View(figure=Signed()), notes="")
    for film in drawn_films.drawn_films([click, click]):
        (signature,) = re.findall(r"process (\d+)", "".join(film.frames["wide"][0]))
        assert int(signature) != os.getpid()
