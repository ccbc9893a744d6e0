"""Which of the maze's episodes is worth watching. In training, most begin on any floor cell."""

from collections.abc import Sequence

from pgarcade.envs.games.level import START, Level
from pgarcade.envs.games.maze import MazeRules
from pgarcade.envs.live_rules import rules_of
from pgarcade.inspector.watched_episode import WatchedEpisode
from pgarcade.render.art.scenes import maze_cells

FRESH_UPDATES = 8  # an older episode would not match the map's arrows


def newest_from_a_start(episodes: Sequence[WatchedEpisode]) -> WatchedEpisode | None:
    """Of those that are fresh, and were played under the same rules as the last."""
    latest = episodes[-1].segment_at(episodes[-1].last)
    rules = latest.spec.env_args
    for episode in reversed(episodes):
        played = episode.segment_at(episode.last)
        if played.spec.env_args != rules or played.update < latest.update - FRESH_UPDATES:
            return None
        if began_on_a_start(episode):
            return episode
    return None


def began_on_a_start(episode: WatchedEpisode) -> bool:
    picture = episode.picture(episode.first)
    if episode.first > 0 or picture is None:
        return False
    rules = rules_of(episode.segment_at(0).spec)
    assert isinstance(rules, MazeRules)
    (place,) = maze_cells(picture, "walker")
    return Level.parse(rules.level)[place] == START
