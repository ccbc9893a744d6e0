"""A view is one class and its name in VIEWS. Everything else follows."""

from dataclasses import dataclass

import pytest

import pgarcade
from pgarcade.app.talk import script
from pgarcade.errors import UsageError
from pgarcade.inspector.views import VIEWS, FigureView
from pgarcade.inspector.views.figure_view import with_figure
from pgarcade.render.figure import Figure
from tests.lab.truth.test_views import texts


@pytest.fixture
def toy_view(monkeypatch):
    @dataclass(frozen=True)
    class Countdown(Figure):
        steps_left: int

        def lay_out(self, page, view, box):
            page.paragraph(f"{self.steps_left} steps to go", box, 40, page.colours.text)

    class CountdownView(FigureView):
        name = "countdown"
        command = "view-countdown"
        keys = "0"
        help = "How long the episode has left"

        @classmethod
        def works_for(cls, info):
            return super().works_for(info) and not info.endless

        def show(self, view, subject, answer):
            figure = Countdown(subject.reading.episode.last - subject.step)
            return with_figure(view, figure, "Every episode ends.")

    monkeypatch.setitem(VIEWS, CountdownView.name, CountdownView)


def test_a_new_view_is_laid_out_and_exported(toy_view, cli, tmp_path):
    status, _, errors = cli("export", "catch", "a.svg", "--view", "countdown", "--step", 19)
    assert status == 0 and "No effect" not in errors
    assert {"100 steps to go", "Every episode ends."} <= set(texts(tmp_path / "a.svg"))


@pytest.mark.parametrize(
    ("run", "message"), [("sums", "countdown view is for games"), ("dodge", "nothing to show")]
)
def test_a_new_view_is_refused_where_it_does_not_work(toy_view, tmp_path, run, message):
    with pytest.raises(UsageError, match=message):
        pgarcade.load(run).export(tmp_path / "a.svg", view="countdown")
    assert not (tmp_path / "a.svg").exists()


def test_a_script_can_name_a_new_view(toy_view, tmp_path):
    scene = '[[scene]]\ntitle = "Mine"\ncaption = "Look."\nshow = "train"\nenv = "catch"\n'
    (tmp_path / "talk.toml").write_text(scene + 'view = "countdown"\n')
    (read,) = script.read(tmp_path / "talk.toml")
    assert read.cues[0].view == "countdown"


def test_no_view_borrows_the_name_command_key_or_help_of_another():
    views = VIEWS.values()
    keys = [key for view in views for key in view.keys.split()]
    assert len(set(keys)) == len(keys)
    assert len({view.command for view in views}) == len(views)
    assert len({view.help for view in views}) == len(views)
