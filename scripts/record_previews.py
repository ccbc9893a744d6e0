"""Record the moves that the first screen replays: python scripts/record_previews.py"""

import itertools
import json

import numpy as np

import pgarcade
from pgarcade.app.tui.widgets.preview import PREVIEWS
from pgarcade.envs.games import GAMES
from pgarcade.learn.evaluate import EVALUATION_STREAM

MOST_STEPS = 400
# The game that a replay deals for seed 0.
SEED = int(np.random.default_rng([0, EVALUATION_STREAM]).integers(2**31))


def seed_for(game: str) -> int:
    """One at which the game as it trains begins as the replay did. The maze scatters its starts."""
    kind = GAMES[game]
    replayed = kind(1, kind.default_rules.for_scoring()).reset(SEED)
    seeds = itertools.count(SEED)
    return next(seed for seed in seeds if np.array_equal(kind(1).reset(seed), replayed))


def moves(game: str, milestone: int) -> dict[str, object]:
    actions = pgarcade.load(game).step_table(milestone=milestone)["action"][:MOST_STEPS]
    return {"seed": seed_for(game), "actions": actions.round(4).tolist()}


if __name__ == "__main__":
    recorded = {game: {"untrained": moves(game, 0), "trained": moves(game, -1)} for game in GAMES}
    PREVIEWS.write_text(json.dumps(recorded, separators=(",", ":")) + "\n", encoding="utf-8")
