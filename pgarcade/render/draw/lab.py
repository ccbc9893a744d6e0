"""The table and the chart that stand beside one of the lab's figures."""

from pgarcade.render.draw import axes
from pgarcade.render.draw.tables import ROW_HEIGHT, draw_table
from pgarcade.render.page import Page
from pgarcade.render.shapes import Box
from pgarcade.render.view import Table, View


def draw_table_and_chart(page: Page, view: View, box: Box, most_rows: int) -> None:
    """They take their room out of the box, and the figure gets the rest."""
    if view.table:
        table = _shortened(view.table, most_rows)
        place = box.take_bottom(ROW_HEIGHT * len(table.rows), gap=8)
        draw_table(page, table, place.inset(8, 0))
    if view.chart:
        axes.chart(page, view.chart, box.take(0.5, gap=10))


def _shortened(table: Table, most_rows: int) -> Table:
    if table.chosen is None:
        rows = (table.headings, *table.body[:most_rows])
        return Table(rows, left=table.left, series=table.series)
    # The chosen row, and the first to compare it with.
    kept = [table.body[index] for index in sorted({0, table.chosen})]
    return Table((table.headings, *kept), chosen=len(kept) - 1)
