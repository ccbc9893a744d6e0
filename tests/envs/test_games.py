import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from pgarcade.envs.games import GAMES

every_game = pytest.mark.parametrize("kind", GAMES.values(), ids=GAMES)


def first_returns(game, choose):
    """Each copy's first episode, and how many steps the longest took."""
    game.reset(0)
    totals, active, steps = np.zeros(game.copies), np.ones(game.copies, bool), 0
    while active.any() and not (game.info.endless and steps == 100):
        step = game.step(choose())
        totals += step.rewards * active
        active &= ~(step.terminated | step.truncated)
        steps += 1
    return totals, steps


@every_game
def test_it_passes_gymnasiums_checker(kind):
    env = gymnasium.make(f"pgarcade:{kind.info.gymnasium_id}", render_mode="rgb_array")
    check_env(env.unwrapped)
    assert len(env.unwrapped.get_action_meanings()) == gymnasium.spaces.flatdim(env.action_space)


@every_game
def test_the_single_and_batched_forms_agree(kind):
    batch, rng = kind(3, kind.default_rules.for_scoring()), np.random.default_rng(0)
    singles = [gymnasium.make(kind.info.gymnasium_id) for _ in range(3)]
    assert np.array_equal(batch.reset(7), [s.reset(seed=7 + i)[0] for i, s in enumerate(singles)])
    for _ in range(400):
        actions = kind.info.distribution.at_random(rng, 3)
        step = batch.step(actions)
        for copy, single in enumerate(singles):
            picture, *outcome, _ = single.step(actions[copy])
            assert outcome == [step.rewards[copy], step.terminated[copy], step.truncated[copy]]
            picture = single.reset()[0] if any(outcome[1:]) else picture
            assert np.array_equal(picture, step.observations[copy])


@every_game
def test_the_stated_random_return_is_the_measured_one(kind):
    rng = np.random.default_rng(0)
    returns, _ = first_returns(kind(2000), lambda: kind.info.distribution.at_random(rng, 2000))
    assert abs(returns.mean() - kind.info.random_return) < 4 * returns.std() / 2000**0.5


def test_catch_can_be_played_perfectly():
    game = GAMES["catch"](200)
    returns, steps = first_returns(game, lambda: 1 + np.sign(game.column - game.paddle))
    assert (set(returns), steps) == ({8}, 120)


def test_dodges_goal_is_four_fifths_of_the_way_to_the_scripted_player():
    game = GAMES["dodge"](2000)
    scripted, info = first_returns(game, game.scripted_actions)[0].mean(), game.info
    assert info.goal == pytest.approx(0.2 * info.random_return + 0.8 * scripted, abs=0.4)


def test_breakout_ends_even_if_the_ball_is_never_missed():
    game = GAMES["breakout"](200)
    returns, steps = first_returns(game, lambda: 1 + np.sign(game.x + game.dx - game.paddle))
    assert returns.max() == 24
    assert steps < 24 * 400


@pytest.mark.parametrize("name", ["pong", "breakout"])
def test_one_frame_shows_where_the_ball_is_going(name):
    game, rng, seen = GAMES[name](100), np.random.default_rng(0), {}
    game.reset(0)
    for _ in range(200):
        pictures = game.step(rng.integers(3, size=100)).observations
        for picture, *motion in zip(pictures, game.dx, game.dy, strict=True):
            assert seen.setdefault(picture.tobytes(), motion) == motion
