"""A figure that is defined in one new file needs no other change to be drawn."""

from dataclasses import dataclass

from pgarcade.render.figure import Figure
from pgarcade.render.layout import lay_out
from pgarcade.render.shapes import Text
from pgarcade.render.view import View


def test_a_new_figure_lays_itself_out_between_the_title_and_the_caption():
    @dataclass(frozen=True)
    class Greeting(Figure):
        words: str

        def lay_out(self, page, view, box):
            page.paragraph(self.words, box, 40, page.colours.text)

    page = lay_out(View("Title", caption="Caption", figure=Greeting("Hello")), (1024, 768))
    texts = [shape for shape in page.shapes if isinstance(shape, Text)]
    from_the_top = sorted(texts, key=lambda text: text.y)
    assert [each.text for each in from_the_top] == ["Title", "Hello", "Caption"]
