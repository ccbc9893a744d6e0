"""The peers that the benchmarks race against still run, on the games that pgarcade plays."""

import pytest

from benchmarks import peer


@pytest.mark.slow
@pytest.mark.parametrize(
    ("set_up", "game"),
    [(peer.tuned, "catch"), (peer.batched, "catch"), (peer.state, "CartPole-v1")],
)
def test_a_peer_trains_on_a_batch(set_up, game):
    model = set_up(game, seed=0)
    result = peer.train(model, goal=1e9, budget=1)
    assert result["steps"] == model.n_steps * model.n_envs


@pytest.mark.slow
def test_the_zoo_skips_four_frames_once_and_keeps_sticky_actions():
    copies = peer.zoo("ALE/Pong-v5", seed=0).get_env()
    copies.reset()
    ale = copies.get_attr("unwrapped")[0].ale
    before = ale.getEpisodeFrameNumber()
    copies.step([0] * copies.num_envs)
    assert ale.getEpisodeFrameNumber() - before == 4
    assert ale.getFloat("repeat_action_probability") == 0.25
