"""What the policy is shown of Atari's Pong."""

import contextlib

import numpy as np
import pytest

from pgarcade.data.settings.remarks import ignored_options
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import open_env
from pgarcade.learn.plan import plan

NOOP, FIRE, RIGHT, LEFT, RIGHT_FIRE, LEFT_FIRE = range(6)


def pong(copies=1, playfield=True, size=40, **env_args):
    settings = EnvSettings("ALE/Pong-v5", env_args, picture_size=size, playfield=playfield)
    env = open_env(settings, copies)
    env.reset(0)
    return contextlib.closing(env)


def lit_rows(stack):
    """For each frame, from the oldest."""
    return [np.flatnonzero(frame[:, 0] == 255).tolist() for frame in np.moveaxis(stack, -1, 0)]


def test_the_playfield_is_the_screen_between_its_walls():
    with pong(size=160) as cut, pong(size=160, playfield=False) as whole:
        for _ in range(30):
            field, screen = (env.step(np.array([NOOP])).observations[0] for env in (cut, whole))
    background = field[80, 2, -1]
    assert (field[[0, -1], 30:130, -1] == background).all()  # no wall, and no digit
    assert (screen[22, :, -1] > background).all()  # the wall, which the whole screen has
    paddle = field[:, 141, -1] > background
    assert 16 <= paddle.sum() <= 20


def test_each_frame_has_the_lamp_of_the_move_that_led_to_it():
    with pong(copies=2) as env:
        for actions in ([RIGHT, RIGHT_FIRE], [LEFT, LEFT_FIRE], [NOOP, FIRE]):
            first, second = env.step(np.array(actions)).observations
    assert lit_rows(first) == lit_rows(second) == [[], [20], [33], [6]]


def test_a_new_episode_has_no_lamp_and_the_last_one_keeps_its_own():
    with pong(max_episode_steps=2) as env:
        env.step(np.array([LEFT]))
        step = env.step(np.array([RIGHT]))
        assert lit_rows(step.final_observations[0]) == [[], [], [33], [20]]
        assert lit_rows(step.observations[0]) == [[], [], [], []]
        env.step(np.array([LEFT]))
        assert lit_rows(env.reset(1)[0]) == [[], [], [], []]


def test_pong_gets_its_playfield_and_says_so():
    spec, info = plan({"env": "ALE/Pong-v5", "picture_size": 84, "device": "cpu"})
    assert spec.playfield
    assert "playfield" in info.sees


@pytest.mark.parametrize("game", ["ALE/Breakout-v5", "catch"])
def test_another_game_says_that_it_has_none(game):
    options = {"env": game, "playfield": True}
    spec, info = plan(options)
    assert "playfield" not in info.sees
    assert "playfield" in ignored_options(options, spec, info)
