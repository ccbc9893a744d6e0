"""Where the live modes treat a game and a language model's text differently."""

from pgarcade.app.modes import exports
from pgarcade.app.modes.exports import ExportChoice
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.inspector.inspection import Inspection

COSTLY_GAME_CHART_STEPS = 10_000


class Medium:
    """A game. `TextMedium` overrides what differs for text."""

    has_pictures = True
    has_answers = False  # a group of them is on screen, one above another
    has_leash = False
    replays_by_playing = True  # a replay plays new episodes, from a seed
    export_choices: tuple[ExportChoice, ...] = (
        exports.EPISODE_GIF,
        exports.PROGRESS_GIF,
        exports.EPISODE_MP4,
        exports.PROGRESS_MP4,
        *exports.DOCUMENTS,
    )

    def least_chart_steps(self, info: EnvInfo) -> float:
        """How wide the learning curve's axis is before the run has outgrown it."""
        if info.cheap:
            return info.typical_steps
        return COSTLY_GAME_CHART_STEPS

    def begin_inspection(self, inspection: Inspection) -> None:
        """A pause inspects the step that was on screen."""


class TextMedium(Medium):
    has_pictures = False
    has_answers = True
    has_leash = True
    replays_by_playing = False  # each milestone has one recorded group of answers
    export_choices = (exports.PROGRESS_GIF, exports.PROGRESS_MP4, *exports.DOCUMENTS)

    def least_chart_steps(self, info: EnvInfo) -> float:
        return info.typical_steps

    def begin_inspection(self, inspection: Inspection) -> None:
        """Play rests at the end of the last answer, so a pause goes to a more telling token."""
        inspection.seek_largest_in_group()


def medium_of(info: EnvInfo | None) -> Medium:
    """A run counts as a game until its worker has described it."""
    if info and info.is_text:
        return TextMedium()
    return Medium()
