"""On a real card: `pytest --cuda tests/systems/test_cuda.py`. Otherwise these are skipped."""

import copy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import pgarcade
from pgarcade.lab.truth.network import activity, pushes
from pgarcade.learn.saliency import saliency
from tests import tiny_model
from tests.helpers import same_weights, toy, trainer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="It needs a card, and --cuda")

PONG = {"env": "ALE/Pong-v5", "envs": 4, "rollout": 32}
BREAKOUT = {"env": "ALE/Breakout-v5", "envs": 4, "rollout": 128}  # long enough for a reward
GAMES = [
    {"env": "catch"},
    {"env": "catch", "recipe": "grpo"},
    {"env": "dodge", "recipe": "off-policy", "critic_lr": 0.01},
    {"env": "maze"},
    {"env": toy("Timed")},
    {"env": "Pendulum-v1"},
    PONG,
    BREAKOUT,
]


def on_the_card(options, updates=3):
    """After some updates, since the heads start at zero and would hide the layers below."""
    run = trainer(**options, device="cuda")
    for _ in range(updates):
        run.update()
    return run


def first_gradient(run, rollout, credit):
    gradients = []
    run.optimizer.step = lambda **_: gradients.append(run.optimizer.gradient.cpu().clone())
    run.rng = np.random.default_rng(0)
    run.learn(rollout, credit)
    return gradients[0]


def assert_same_gradient(run, twin):
    twin.policy.load_arrays(run.policy.arrays())
    twin.progress.steps = run.progress.steps
    rollout = run.play()
    _, credit = run.weigh(rollout)

    found = first_gradient(run, rollout, credit)
    wanted = first_gradient(twin, rollout, credit)
    assert (found - wanted).norm() < 1e-3 * wanted.norm()


@pytest.mark.parametrize("options", [PONG, BREAKOUT])
def test_atari_takes_the_card_unasked(options):
    assert trainer(**options).optimizer.theta.is_cuda


@pytest.mark.parametrize("options", GAMES)
def test_the_card_works_out_the_gradient_that_a_cpu_does(options):
    run = on_the_card(options)
    twin = trainer(**run.spec.to_dict() | {"device": "cpu"})
    assert_same_gradient(run, twin)


@pytest.mark.parametrize("options", GAMES)
def test_the_log_probability_on_screen_is_the_one_that_the_gradient_used(options):
    run = on_the_card(options, updates=10)
    rollout = run.play()
    steps = rollout.rows[rollout.valid]
    pi, _ = run.policy(run.policy.inputs(rollout.observations[steps]))
    used = run.policy.distribution.log_prob(pi, run.policy.tensor(rollout.actions[rollout.valid]))
    assert_allclose(rollout.log_prob[rollout.valid], used.numpy(force=True), atol=1e-4)


@pytest.mark.parametrize("options", GAMES)
def test_a_seed_repeats(options):
    first, second = on_the_card(options), on_the_card(options)
    assert same_weights(first.policy.arrays(), second.policy.arrays())


@pytest.mark.parametrize("options", GAMES)
def test_no_minibatch_waits_for_the_card(options):
    run = on_the_card(options)
    rollout = run.play()
    _, credit = run.weigh(rollout)
    torch.cuda.set_sync_debug_mode("error")
    try:
        applied = run.learn(rollout, credit)
        with pytest.raises(RuntimeError, match="synchronizing"):
            applied.mean_loss()
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_a_copy_of_a_network_that_has_acted_keeps_its_own_parameters():
    run = on_the_card(PONG)
    seen = run.collectors[0].observations
    before = copy.deepcopy(run.policy)
    wanted, _ = run.policy.judge(seen)
    run.update()
    assert_allclose(before.judge(seen)[0], wanted, atol=1e-6)
    assert not np.allclose(run.policy.judge(seen)[0], wanted, atol=1e-4)


def test_a_resumed_run_is_the_run_that_never_stopped(tmp_path):
    options = {"recipe": "ppo", "device": "cuda"}
    pgarcade.train("catch", **options, updates=2, out=tmp_path / "run.safetensors")
    resumed = pgarcade.train(resume=tmp_path / "run.safetensors", updates=4)
    assert same_weights(resumed.weights, pgarcade.train("catch", **options, updates=4).weights)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_atari_goes_on_from_its_checkpoint_on_either_device(tmp_path, device):
    pgarcade.train(**PONG, updates=1, out=tmp_path / "run.safetensors")
    run = pgarcade.train(resume=tmp_path / "run.safetensors", device=device, updates=2)
    assert (run.settings["device"], run.steps) == (device, 256)


def test_the_inspector_can_look_inside_a_network_on_the_card():
    run = on_the_card(PONG)
    last = run.update()
    seen = last.rollout.observations[-1]
    assert activity(run.policy, update=4, inputs=seen).maps.any()
    assert saliency(run.policy, seen, action=0).any()
    assert pushes(run, last, before=None).steps == 128


def test_a_language_model_takes_the_card_and_agrees_with_a_cpu(tiny):
    options = tiny_model.task(tiny)
    run = trainer(**options)
    assert run.optimizer.theta.is_cuda
    run.update()
    twin = trainer(**options, device="cpu")
    assert_same_gradient(run, twin)
