import numpy as np
import pytest

import pgarcade
from pgarcade.data.records.curves import MAX_CURVE_POINTS, Curve
from pgarcade.data.records.progress import MAX_MILESTONES
from pgarcade.data.settings.job import Job, Source
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.envs.games import GAMES
from pgarcade.errors import DivergedError, UsageError
from pgarcade.learn.resume import saved_policy
from pgarcade.learn.saliency import saliency
from pgarcade.runs.store import opening
from pgarcade.runs.training import Training
from tests.helpers import same_weights, toy, trainer


@pytest.mark.slow
def test_catch_is_learned_with_default_settings():
    run = pgarcade.train("catch", steps=250_000, until="goal")
    assert run.settings["recipe"] == "discounted"
    assert run.mean_return >= 7.2
    assert run.milestones[0] == 0
    assert 6 <= len(run.milestones) <= MAX_MILESTONES + 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "recipe"),
    [*(("catch", r) for r in RECIPES), *((g, "ppo") for g in GAMES), ("snake", "to-go")],
)
def test_a_resumed_run_ends_as_one_that_never_stopped(tmp_path, game, recipe):
    options, out = {"recipe": recipe, "seed": 3, "envs": 8}, tmp_path / "run.safetensors"
    whole = pgarcade.train(game, steps=4000, **options)
    assert pgarcade.train(game, steps=1500, out=out, **options).steps < whole.steps
    resumed = pgarcade.train(resume=out, steps=4000)
    assert same_weights(whole.weights, resumed.weights)
    assert np.array_equal(whole.curve, resumed.curve)
    assert whole.milestones == resumed.milestones


def test_training_leaves_the_callers_arithmetic_alone():
    pgarcade.train("catch", steps=1)
    assert float("1e-310") * 2 > 0


def test_seeds_differ():
    first, second = (pgarcade.train("catch", steps=1, seed=seed) for seed in (0, 1))
    assert not same_weights(first.weights, second.weights)


def test_an_outside_run_resumes_with_new_episodes_and_says_so(tmp_path):
    out = tmp_path / "run.safetensors"
    pgarcade.train("CartPole-v1", steps=1, out=out)
    training = Training(Job(resume=Source(str(out))))
    assert "starts new ones" in training.notes[0]
    assert training.step().stats.updates == 2
    training.close()


def test_live_changes_are_kept_and_rerun():
    run = trainer(envs=4)
    for change in ({}, {"recipe": "ppo"}, {"gamma": 0.5}, {"recipe": "to-go"}):
        run.change(change)
        assert run.update().batch.spec.gamma == run.spec.at(run.progress.updates - 1).gamma
    again = pgarcade.train(**run.spec.to_dict(), steps=run.progress.steps)
    assert same_weights(again.weights, run.policy.arrays())
    assert [text for _, text in run.spec.change_marks()] == ["ppo", "gamma 0.5", "to-go"]


@pytest.mark.parametrize("pay", [0.0, 1.0])
def test_normalising_one_step_keeps_the_network_finite(pay):
    options = {"recipe": "reinforce", "normalize": True, "envs": 1}
    run = pgarcade.train(toy("Toy"), env_args={"length": 1, "pay": pay}, steps=3, **options)
    assert all(np.isfinite(weights).all() for weights in run.weights.values())


def test_an_offset_is_paid_but_never_scored_and_a_baseline_cancels_it():
    plain, offset = (trainer(recipe="to-go", reward_offset=x).update().batch for x in (0, 5))
    assert np.array_equal(plain.steps.reward, offset.steps.reward)
    assert np.array_equal(offset.experience.rewards, plain.steps.reward + 5)
    np.testing.assert_allclose(plain.steps.weight, offset.steps.weight, atol=1e-9)


def test_rho_follows_the_reward_for_each_step():
    run = trainer(toy("Toy"), env_args={"pay": 0.5}, recipe="average-reward", envs=2)
    assert [run.update().stats.rho for _ in range(3)] == [0, 0.5, 0.5]


def test_an_endless_game_is_scored_every_hundred_steps():
    run = trainer(toy("Toy"), env_args={"length": 0}, endless=True, envs=2, rollout=70)
    assert [run.update().stats.episodes for _ in range(3)] == [0, 2, 4]
    assert run.progress.mean_return == 100


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"env": "dodge", "recipe": "reinforce"}, "never ends"),
        ({"recipe": "baseline", "envs": 1}, "other episodes"),
        ({"recipe": "average-reward", "gamma": 0.9}, "no discount"),
        ({"gamma": 1.5}, "from 0 to 1"),
        ({"lr": "nan"}, "must be a number"),
        ({"envs": 10**6}, "from 1 to 1,024"),
    ],
)
def test_nonsense_is_refused_with_the_reason(options, reason):
    with pytest.raises(UsageError, match=reason):
        trainer(**options)


def test_after_nan_it_goes_back_to_a_good_milestone():
    training = Training(Job({"env": "catch"}, open_ended=True))
    for _ in range(5):
        training.step()
    good = training.trainer.policy.arrays()
    training.trainer.change({"lr": 1e30})
    with pytest.raises(DivergedError, match="learning rate"):
        for _ in range(5):
            training.step()
    training.go_back()
    assert same_weights(good, training.trainer.policy.arrays())
    assert training.step().batch.spec.lr < 1


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "lr"), [("discounted", 0.5), ("discounted", 5), ("ppo", 3)])
def test_a_collapse_is_noticed_and_going_back_cures_it(recipe, lr):
    training = Training(Job({"env": "catch", "recipe": recipe, "lr": lr}, open_ended=True))
    for _ in range(30):
        training.step()
    assert training.trainer.log.health.collapsed
    training.go_back()
    assert [training.step().stats for _ in range(40)][-1].mean_return > -2


def test_going_back_twice_goes_further_back():
    training, places = Training(Job({"env": "catch", "envs": 2}, open_ended=True)), []
    for _ in range(3):
        training.step()
    for _ in range(2):
        training.go_back()
        places.append(training.trainer.progress.updates)
    assert places == [3, 2]


def test_the_curve_is_bounded_and_keeps_its_ends():
    curve = Curve()
    for step in range(1, 5000):
        curve.add(step, step)
    assert len(curve) <= MAX_CURVE_POINTS
    assert curve.points[[0, -1], 0].tolist() == [1, 4999]


def test_saliency_finds_the_fruit_and_the_paddle_and_depends_on_the_weights():
    policy, game = saved_policy(opening.open_run(Source("catch"))), GAMES["catch"](1)
    game.reset(0)
    game.row[0], game.column[0], game.paddle[0] = 9, 3, 8
    picture = game.pictures()[0]
    scores = saliency(policy, picture, action=0)
    elsewhere = max(scores[:5].max(), scores[:12, 8:].max())
    assert scores[9, 3] > 5 * elsewhere
    assert scores[15, 7:10].max() > 5 * elsewhere

    rng = np.random.default_rng(0)
    policy.load_arrays(
        {k: rng.permutation(v.ravel()).reshape(v.shape) for k, v in policy.arrays().items()}
    )
    shuffled = saliency(policy, picture, action=0)
    assert np.abs(shuffled - scores).sum() > 0.3 * scores.sum()
