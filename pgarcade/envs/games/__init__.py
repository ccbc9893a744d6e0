"""The built-in games, one file each. To add one, write its file and list it here."""

from pgarcade.envs.games.base import Game
from pgarcade.envs.games.breakout import Breakout
from pgarcade.envs.games.catch import Catch
from pgarcade.envs.games.dodge import Dodge
from pgarcade.envs.games.maze import Maze
from pgarcade.envs.games.pong import Pong
from pgarcade.envs.games.slalom import Slalom
from pgarcade.envs.games.snake import Snake

_ALL: tuple[type[Game], ...] = (Catch, Pong, Snake, Breakout, Dodge, Slalom, Maze)
GAMES = {game.info.name: game for game in _ALL}


def builtin(name: str) -> type[Game] | None:
    """The game with this name or Gymnasium id, in any letter case."""
    wanted = name.lower().removeprefix("pgarcade:")
    for game in _ALL:
        if wanted in (game.info.name, game.info.gymnasium_id.lower()):
            return game
    return None
