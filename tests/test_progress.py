import numpy as np
import pytest

import pgarcade
from pgarcade.data.records import progress
from tests.helpers import same_weights, toy, trainer


def test_the_mean_return_covers_the_whole_of_a_large_batch():
    run = trainer(toy("Fork"), recipe="to-go", envs=400, lr=0)
    batch, stats, _ = run.update()
    assert stats.mean_return == pytest.approx(batch.steps.reward.sum() / 400)
    assert 1.4 < stats.mean_return < 1.6  # the last 100 to finish all scored 2


def test_random_cartpole_scores_22():
    run = pgarcade.train("CartPole-v1", recipe="to-go", envs=1024, lr=0, steps=1)
    assert run.mean_return == pytest.approx(22.2, abs=1.2)


def test_the_part_of_an_older_batch_that_still_counts_is_not_its_longest_episodes():
    ended = np.array([[False, True], [True, False]])
    valid = np.array([[True, True], [True, False]])
    assert progress.Ledger(2, endless=False).enter(valid * 1.0, ended, valid)[2] == [2, 1]


def test_a_vast_batch_keeps_its_mean_in_bounded_room(monkeypatch):
    monkeypatch.setattr(progress, "MOST_RECENT", 150)
    so_far = progress.Progress()
    so_far.add_returns([0.0] * 300 + [4.0] * 100)
    so_far.add_returns([])
    assert (so_far.mean_return, len(so_far.recent), so_far.episodes) == (1, 150, 400)


@pytest.mark.parametrize("recipe", ["discounted", "ppo"])
def test_an_update_that_is_interrupted_half_way_leaves_no_mark(recipe):
    run, whole = (trainer(recipe=recipe, envs=4, reuse=3) for _ in range(2))
    run.update()
    step = run.optimizer.step

    def interrupt(**given):
        step(**given)
        raise KeyboardInterrupt

    run.optimizer.step = interrupt
    with pytest.raises(KeyboardInterrupt):
        run.update()
    run.optimizer.step = step
    for each in (run, whole, whole):
        each.update()
    assert same_weights(run.policy.arrays(), whole.policy.arrays())
