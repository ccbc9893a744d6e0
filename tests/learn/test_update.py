"""Training gives the numbers of an independent working, from the rewards to the new weights."""

from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import pgarcade
from pgarcade.data.settings.recipes import RECIPES
from pgarcade.learn.networks import ConvPolicy
from tests.helpers import read_csv, trainer
from tests.learn import walk
from tests.learn.textbook import Textbook

SMALL = {"env": walk.WALK, "envs": 4, "rollout": 5, "hidden": 8, "frame_stack": 1}
# The textbook holds its inputs and rewards still, and its V is the critic's own output.
SMALL |= {"adapt": False, "value_gain": 1}
SGD = {"optimizer": "sgd", "lr": 0.05, "entropy": 0.3, "critic_weight": 0.4, "max_grad_norm": 0}
REUSED = {"recipe": "ppo", "reuse": 3, "minibatches": 1, "clip": 0.05}
COLUMNS = ("log_prob", "entropy", "paid_reward", "credit", "baseline", "weight")


def figures_of_update(count, **options):
    """The figures that the screen shows. The API does not give them."""
    run = trainer(**SMALL | SGD | options)
    return [run.update().stats for _ in range(count)][-1]


def calibrated(**options):
    options = SMALL | {"recipe": "advantage", "rollout": 4, "steps": 1} | options
    return pgarcade.train(**options).weights


@pytest.fixture
def check(tmp_path):
    """Trains, has the textbook follow the trace, and holds the two to the same numbers."""

    def run(steps=140, **options):
        options = SMALL | SGD | options
        first = pgarcade.train(**options | {"lr": 0}, steps=1).weights
        trained = pgarcade.train(**options, steps=steps, trace=tmp_path / "trace.csv")
        book = Textbook(first, trained.settings)
        played = [step_of(row, options["envs"]) for row in read_csv(tmp_path / "trace.csv")]
        played.sort(key=lambda step: (step.update, step.copy, step.episode, step.t))
        for _, steps in groupby(played, lambda step: step.update):
            book.batch = list(steps)
            book.update(book.batch, minibatches_of(book.batch, book.settings.minibatches))

        for name in (*COLUMNS, "ratio", "applied_weight"):
            shown = [float(step.row[name]) for step in played]
            assert_allclose(shown, [getattr(s, name) for s in played], atol=1e-4, err_msg=name)
        for name, weights in trained.weights.items():
            change = book.weights[name].detach().numpy() - first[name]
            room = 1e-3 * np.abs(change).max() + 1e-6
            assert_allclose(weights - first[name], change, rtol=0, atol=room, err_msg=name)
        assert np.abs(trained.weights["actor.weight"]).max() > 1e-3
        return book

    return run


def step_of(row, copies):
    whole = {name: int(row[name]) for name in ("update", "episode", "action")}
    t, reward, copy = int(row["step"]), float(row["reward"]), whole["episode"] % copies
    return SimpleNamespace(**whole, t=t, reward=reward, copy=copy, end=row["end"], row=row)


def minibatches_of(steps, count):
    """In one pass of two halves, the first half is the one that met the policy unchanged."""
    if count == 1:
        return [steps]
    by_movement = sorted(steps, key=lambda step: abs(float(step.row["ratio"]) - 1))
    return [by_movement[: len(steps) // 2], by_movement[len(steps) // 2 :]]


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_follows_the_gradient_of_its_loss(check, recipe):
    assert check(recipe=recipe, minibatches=1, group=2).updates > 5


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "advantage", "entropy": 0, "critic_weight": 0},
        {"recipe": "advantage", "entropy": 1, "entropy_fade": 30},
        {"recipe": "advantage", "gamma": 0.6, "lam": 0.3, "baseline": "none"},
        {"recipe": "advantage", "clip_rewards": True, "reward_offset": 0.5},
        {"recipe": "discounted", "gamma": 0.7, "reward_offset": -2},
        {"recipe": "discounted", "gamma": 0.7, "baseline": "critic"},
        {"recipe": "reinforce", "gamma": 0.7, "baseline": "critic"},
        {"recipe": "to-go", "baseline": 1.5},
        {"recipe": "to-go", "normalize": True},
    ],
    ids=lambda options: " ".join(f"{name}={value}" for name, value in options.items()),
)
def test_each_setting_enters_the_loss_as_written(check, options):
    check(**options)


def test_a_gradient_is_shortened_only_if_it_is_too_long(check):
    norms = check(recipe="advantage", max_grad_norm=1.3).norms
    assert min(norms) < 1.2 and max(norms) > 1.4


@pytest.mark.parametrize(("momentum", "max_grad_norm"), [(0.9, 0), (0.5, 0.7)])
def test_adam_takes_the_steps_of_its_paper(check, momentum, max_grad_norm):
    options = {"optimizer": "adam", "momentum": momentum, "max_grad_norm": max_grad_norm}
    check(steps=400, recipe="advantage", lr=0.01, **options)


def test_each_pass_over_a_batch_meets_the_clipped_objective_afresh(check):
    applied = [step.applied_weight for step in check(**REUSED, lr=0.2).batch]
    assert 0 < applied.count(0) < len(applied)


def test_minibatches_are_shuffled_and_each_is_averaged(check):
    batch = check(recipe="off-policy", reuse=1, minibatches=2, rollout=6).batch
    first_half = {id(step) for step in minibatches_of(batch, 2)[0]}
    chosen = np.reshape([id(step) in first_half for step in batch], (4, 6))  # [copy, step]
    assert chosen[:, :3].any() and chosen[:, 3:].any()
    assert chosen[:2].any() and chosen[2:].any()


def test_a_batch_too_large_for_one_pass_gives_the_same_gradient(check):
    check(steps=1, recipe="advantage", envs=32, rollout=70, hidden=512)


@pytest.mark.parametrize("conv", ["4:4:2", "4:2:2,3:2:1"])
def test_a_picture_network_follows_the_gradient_of_real_convolutions(check, conv):
    check(recipe="advantage", env_args={"glow": 200}, conv=conv, lr=0.02)


@pytest.mark.parametrize("options", [{"recipe": "to-go", "baseline": "critic"}, REUSED])
def test_the_figures_of_an_update_are_those_of_its_loss(check, options):
    book = check(**options, lr=0.2)
    shown = figures_of_update(book.updates, **options, lr=0.2)
    losses = [shown.policy_loss, shown.entropy_loss, shown.critic_loss]
    assert_allclose(losses, np.mean(book.losses, axis=0), atol=1e-4)
    assert shown.entropy == pytest.approx(np.mean([s.entropy for s in book.batch]), abs=1e-4)
    if options is REUSED:
        ratio = np.array([step.ratio for step in book.batch])
        assert_allclose(shown.reuse.effective_share, ratio.mean() ** 2 / (ratio**2).mean(), 1e-4)
        assert_allclose(shown.reuse.kl, (ratio - 1 - np.log(ratio)).mean(), 1e-2)
        assert shown.reuse.clip_fraction == np.mean([not s.applied_weight for s in book.batch])


def test_a_state_is_centred_on_the_first_batch_and_only_ever_shrunk():
    weights = calibrated(env_args={"stoppable": False})
    assert_allclose(weights["centre"], [15, 0.15], 1e-5)  # of 0, 10, 20, 30, and of 0 to 0.3
    assert_allclose(weights["gain"], [1 / 125**0.5, 1], 1e-5)


@pytest.mark.parametrize(("glow", "spread"), [(200, 200 / 192**0.25), (20, 16)])
def test_a_picture_loses_its_background_and_a_faint_one_is_not_blown_up(glow, spread):
    """One of the 192 numbers moves: the spreads are glow / √192 for all, and glow for that one."""
    weights = calibrated(env_args={"glow": glow, "stoppable": False})
    assert (weights["centre"] == walk.GROUND).all()
    assert_allclose(weights["gain"], 1 / spread, 1e-5)


def test_an_adapting_state_is_standardised_by_every_step_so_far():
    run = trainer(**SMALL | {"adapt": True, "recipe": "ppo"})
    seen = np.concatenate([run.update().rollout.observations for _ in range(4)][:-1])
    assert_allclose(run.policy.centre, seen.mean(axis=0), 1e-5)
    assert_allclose(run.policy.gain, 1 / seen.std(axis=0), 1e-5)


def test_the_fast_convolution_sees_the_same_motion():
    run = trainer(**SMALL | {"adapt": True, "frame_stack": 3}, env_args={"glow": 200})
    pictures = torch.from_numpy(run.update().rollout.observations)
    assert run.policy.motion.min() < 0
    plain, fast = ConvPolicy.first_maps(run.policy, pictures), run.policy.first_maps(pictures)
    assert_allclose(fast.detach(), plain.detach(), atol=1e-3)


def test_a_built_in_game_is_not_calibrated():
    weights = pgarcade.train("catch", envs=2, steps=1).weights
    assert not weights["centre"].any()
    assert_allclose(weights["gain"], 4 / 255, 1e-5)


def test_a_students_function_is_told_the_value_that_follows_a_time_limit(tmp_path):
    (tmp_path / "mine.py").write_text("def f(e):\n    return [e.final_value] * len(e)")
    options = {"recipe": "advantage", "advantage": f"{tmp_path}/mine.py:f"}
    run = pgarcade.train(**SMALL | SGD | options, env_args={"stoppable": False}, steps=60)
    value = Textbook(run.weights, run.settings).network()[1][walk.TIME_LIMIT].item()
    assert abs(value) > 0.01
    assert_allclose(run.step_table()["weight"], value, 1e-4)


def test_greedy_play_takes_the_likeliest_action():
    run = pgarcade.train(**SMALL | SGD, recipe="advantage", env_args={"stoppable": False}, steps=60)
    likeliest = Textbook(run.weights, run.settings).network()[0].argmax(1)[: walk.TIME_LIMIT]
    assert run.step_table(greedy=True)["action"].tolist() == likeliest.tolist()
