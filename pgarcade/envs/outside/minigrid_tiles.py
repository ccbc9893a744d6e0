"""MiniGrid observes a grid of codes. The policy is shown it as a picture, with a tile to a cell."""

import gymnasium
from gymnasium.envs.registration import EnvSpec

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.outside.parts import Observation
from pgarcade.envs.outside.registry import is_minigrid

TILE = 4  # pixels on each side
FACING_UP = 3


def sees_tiles(spec: EnvSpec, settings: EnvSettings) -> bool:
    return is_minigrid(spec) and settings.observe != "state"


def showing_tiles(env: gymnasium.Env) -> gymnasium.Env:
    from minigrid.wrappers import RGBImgPartialObsWrapper

    return RGBImgPartialObsWrapper(env, tile_size=TILE)


def with_tiles(observation: Observation) -> Observation:
    """MiniGrid's own observation, drawn as that wrapper draws it."""
    from minigrid.core.grid import Grid

    grid, visible = Grid.decode(observation["image"])
    bottom_middle = (grid.width // 2, grid.height - 1)
    picture = grid.render(
        TILE, agent_pos=bottom_middle, agent_dir=FACING_UP, highlight_mask=visible
    )
    return {**observation, "image": picture}
