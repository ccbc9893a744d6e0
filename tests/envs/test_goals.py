from collections import deque

import gymnasium
import numpy as np
import pytest

from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import describe_env


def goal(env, **settings):
    return describe_env(EnvSettings(env=env, **settings)).goal


def best_return(world):
    """Search by the environment's own steps. Nothing in these layouts moves but the agent."""
    world.gen_obs = dict  # drawing the view is most of a step's work
    start = (tuple(world.agent_pos), world.agent_dir)
    steps, waiting = {start: 0}, deque([start])
    while waiting:
        here = waiting.popleft()
        for action in range(3):
            (world.agent_pos, world.agent_dir), world.step_count = here, steps[here]
            _, reward, terminated, truncated, _ = world.step(action)
            if reward:
                return reward
            there = (tuple(world.agent_pos), world.agent_dir)
            if not (terminated or truncated or there in steps):
                steps[there] = steps[here] + 1
                waiting.append(there)
    return 0


@pytest.mark.parametrize(
    ("env", "env_args"),
    [
        ("MiniGrid-FourRooms-v0", {}),
        ("MiniGrid-FourRooms-v0", {"max_steps": 40}),
        ("MiniGrid-Empty-8x8-v0", {"max_steps": 30}),
        ("MiniGrid-LavaCrossingS9N3-v0", {}),
    ],
)
def test_a_minigrid_goal_can_be_reached_and_asks_for_good_play(env, env_args):
    wanted = goal(env, env_args=env_args)
    world, best = gymnasium.make(env, **env_args).unwrapped, []
    for seed in range(100, 130):
        world.reset(seed=seed)
        best.append(best_return(world))
    assert 0.6 * np.mean(best) < wanted < np.mean(best)


def test_a_minigrid_goal_with_ample_time_is_nine_tenths():
    assert goal("MiniGrid-Empty-5x5-v0") == goal("MiniGrid-DoorKey-8x8-v0") == 0.9


def test_layouts_that_cannot_be_won_lower_the_goal():
    assert goal("MiniGrid-Playground-v0") == 0
    assert goal("MiniGrid-ObstructedMaze-1Q-v0") < 0.87 < goal("MiniGrid-ObstructedMaze-1Q-v1")


@pytest.mark.parametrize(
    ("env_args", "expected"),
    [
        ({}, 18),
        ({"repeat_action_probability": 0}, 18),
        ({"repeat_action_probability": 1}, None),
        ({"frameskip": 16}, None),
        ({"max_num_frames_per_episode": 1000}, None),
    ],
)
def test_pongs_goal_is_for_a_whole_match(env_args, expected):
    assert goal("ALE/Pong-v5", env_args=env_args) == expected


@pytest.mark.parametrize("env", ["catch", "CartPole-v1", "MiniGrid-Empty-5x5-v0", "ALE/Pong-v5"])
def test_an_episodes_goal_does_not_hold_for_a_hundred_steps(env):
    assert goal(env, endless=True) is None


def test_a_game_that_is_always_endless_keeps_its_goal():
    assert goal("dodge", endless=True) == goal("dodge") > 0
