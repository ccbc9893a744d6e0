from dataclasses import replace

import numpy as np
import pytest

import pgarcade
from pgarcade.envs.games.catch import CatchRules
from pgarcade.errors import UsageError
from pgarcade.export.views import Replayed
from pgarcade.inspector import deserved
from pgarcade.lab.truth.episode import EpisodeTruth
from pgarcade.lab.truth.futures import play_out, states_of


def replayed(game, greedy=False):
    return Replayed.once(pgarcade.load(game)._saved, 3, 1, greedy)


def work_on(episode, **changes):
    asked = deserved.question(episode.reading, 0)
    return EpisodeTruth(asked, replace(episode.info, **changes), lambda n: (episode.policy, n))


@pytest.mark.parametrize("greedy", [False, True])
def test_rollouts_agree_with_the_exact_solver_within_their_own_errors(greedy):
    """Step 14 is the last before a new fruit, which a future that kept its luck would know."""
    episode = replayed("catch", greedy)
    true, work, rows = episode.truth(), work_on(episode, solvable=False), np.array([8, 14, 42, 116])
    *_, found = work.add_futures(rows, 400)
    for name, error in (("q", found.q_error), ("advantage", found.error)):
        gap = np.abs(getattr(found, name) - getattr(true, name))[rows]
        assert (gap <= 4 * error[rows] + 3e-3).all()
    assert 0 < found.q_error[14].max() < 0.02
    assert np.isnan(found.q[0]).all() and found.futures[8] == 400


def test_every_action_meets_the_same_luck():
    episode = replayed("catch")
    states = states_of("catch", deserved.question(episode.reading, 0).stretches[0])
    before_new_fruit = {name: each[[14]] for name, each in states.items()}
    rng = np.random.default_rng(0)
    playing = play_out(
        episode.policy,
        before_new_fruit,
        np.zeros(1, int),
        rules=CatchRules(),
        futures=4,
        gamma=0.9,
        greedy=False,
        rng=rng,
    )
    next(playing)
    fruit = next(playing).pictures[:, 0].any(axis=-1).argmax(axis=-1).reshape(3, 4)
    assert (fruit == fruit[0]).all() and len(set(fruit[0])) > 1


@pytest.mark.parametrize("step", [9, 114])
def test_a_film_stops_where_its_fruit_lands_with_what_that_paid(step):
    *_, futures = work_on(replayed("catch")).futures(step)
    fruit_rows = futures.frames[-1].any(axis=(-1, -2)).argmax(axis=-1)
    assert (fruit_rows == 14).all()
    assert (futures.first_rewards == np.sign(futures.returns[:, :4])).all()


@pytest.mark.parametrize("game", ["pong", "snake", "dodge"])
def test_a_restored_step_is_the_one_on_screen(game):
    episode = replayed(game)
    pieces = episode.reading.episode.pieces
    states = states_of(game, deserved.question(episode.reading, 0).stretches[-1])
    pictures = pgarcade.envs.games.GAMES[game](len(states["streams"])).restore(states)
    assert (pictures == pieces[-1].segment.seen[pieces[-1].rows]).all()


def test_a_policy_that_is_gone_is_not_stood_in_for():
    episode = replayed("catch")
    asked = deserved.question(episode.reading, 0)
    *_, truth = EpisodeTruth(asked, episode.info, lambda n: (episode.policy, n + 1)).refine(0)
    with pytest.raises(UsageError, match="no longer kept"):
        deserved.deserved(truth, episode.reading, 0)


@pytest.mark.parametrize(
    ("weight", "advantage", "error", "words"),
    [
        (1, -0.2, 0, "Praised, but it was a mistake."),
        (-1, -0.2, 0.05, "Blamed, and it was a mistake."),
        (-1, 0.2, 0, "Blamed, but it was a good move."),
        (1, 0.001, 0, "Praised; it made no difference."),
        (1, -0.2, 0.11, "Praised. Too close to call."),
    ],
)
def test_a_verdict_needs_a_known_sign(weight, advantage, error, words):
    assert deserved.verdict(weight, advantage, error)[0] == words


def test_a_continuous_actions_advantage_is_its_q_less_that_of_a_fresh_draw():
    *_, found = work_on(replayed("slalom")).add_futures(rows := np.arange(4, 24), 64)
    taken, fresh = found.q[rows].T
    assert found.advantage[rows, 0] == pytest.approx(taken - fresh)
    assert np.abs(taken - fresh).max() > 0.01
