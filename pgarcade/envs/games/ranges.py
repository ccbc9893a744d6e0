"""The ranges of each game's state, by the game's name."""

from pgarcade.envs.games import GAMES

RANGES = {name: game.state_ranges for name, game in GAMES.items()}
