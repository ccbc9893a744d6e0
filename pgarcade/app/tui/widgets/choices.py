"""A list to choose from, in a terminal of any size."""

from textual.widgets import OptionList


def can_page(options: OptionList) -> bool:
    """Textual lays out no rows for a list that has no room, and then fails to page through it."""
    return bool(options.options and options.scrollable_content_region)


class ChoiceList(OptionList):
    def action_page_up(self) -> None:
        if can_page(self):
            super().action_page_up()

    def action_page_down(self) -> None:
        if can_page(self):
            super().action_page_down()
