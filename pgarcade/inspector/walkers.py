"""Which of the maze's episodes is worth watching. In training, most begin on any floor cell."""

from collections.abc import Sequence

from pgarcade.envs.games.level import START, Level
from pgarcade.inspector.watched_episode import WatchedEpisode
from pgarcade.render.art.scenes import maze_cells

FRESH_UPDATES = 8  # an older episode would not match the map's arrows


def newest_from_a_start(episodes: Sequence[WatchedEpisode]) -> WatchedEpisode | None:
    """Of those that are fresh, and were played under the same rules as the last."""
    latest = episodes[-1].segment_at(episodes[-1].last)
    rules = latest.spec.env_args
    if "level" not in rules:
        return None
    level = Level.parse(rules["level"])
    for episode in reversed(episodes):
        played = episode.segment_at(episode.last)
        if played.spec.env_args != rules or played.update < latest.update - FRESH_UPDATES:
            return None
        picture = episode.picture(episode.first)
        if episode.first == 0 and picture is not None:
            (place,) = maze_cells(picture, "walker")
            if level[place] == START:
                return episode
    return None
