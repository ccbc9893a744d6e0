"""The numbers on show are the ones that the gradient used, and the gradient is the right one."""

import copy
import runpy
import threading
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from ale_py.vector_env import AtariVectorEnv
from numpy.testing import assert_allclose

from pgarcade.credit import applied_weight
from pgarcade.data.settings.spec import RunSpec
from pgarcade.envs.games.catch import Catch
from pgarcade.lab.exact import Solver
from pgarcade.lab.mdp import MDP
from pgarcade.learn.build import build_policy
from pgarcade.learn.fast.convolution import FastConvPolicy
from pgarcade.learn.fast.optimizer import Optimizer
from pgarcade.learn.fast.state import FastStatePolicy
from pgarcade.learn.loss import critic_loss, entropy_loss, policy_loss
from pgarcade.learn.networks import ConvPolicy
from pgarcade.learn.policy import Inputs, planes_last
from pgarcade.learn.samples import Samples
from pgarcade.learn.update import clipped, update
from pgarcade.runs.store.table import Trace
from tests.helpers import PATIENCE, read_csv, toy, trainer


def spy_on_gradients(run, keep_stepping=False):
    """Each gradient step's gradient, with the policy that it was taken at."""
    seen, step = [], run.optimizer.step

    def spy(**settings):
        policy = copy.deepcopy(run.policy) if keep_stepping else None
        seen.append((run.optimizer.gradient.clone(), policy))
        if keep_stepping:
            step(**settings)

    run.optimizer.step = spy
    return seen


def flat_gradient(loss, policy):
    parts = torch.autograd.grad(loss, list(policy.parameters()), materialize_grads=True)
    return torch.cat([planes_last(part).flatten() for part in parts])


def test_the_traced_weights_rebuild_a_discounted_update(tmp_path):
    run = trainer(recipe="discounted", optimizer="sgd", lr=0.01, entropy=0)
    for _ in range(3):
        run.update()
    before, theta = copy.deepcopy(run.policy), run.optimizer.theta.clone()
    batch, _, play = run.update()
    trace = Trace(tmp_path / "trace.csv", run.info)
    trace.add(batch)
    trace.close()

    rows = read_csv(tmp_path / "trace.csv")
    places = [play.rows[int(row["step"]), int(row["episode"]) % run.spec.envs] for row in rows]
    log_probs = before(torch.from_numpy(play.observations[places]))[0]
    log_prob = log_probs[range(len(rows)), [int(row["action"]) for row in rows]]
    weight = torch.tensor([float(row["weight"]) for row in rows])
    gradient = flat_gradient((weight * log_prob).sum() / run.spec.envs, before)

    assert_allclose(log_prob.detach(), [float(row["log_prob"]) for row in rows], atol=1e-5)
    assert gradient.abs().max() > 0.05
    assert_allclose((run.optimizer.theta - theta) / 0.01, gradient, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "envs"), [("reinforce", 1), ("baseline", 2), ("to-go", 2)])
def test_the_mean_gradient_is_the_exact_one(recipe, envs):
    """Dividing by steps gives −1/8 here, and a baseline that includes its own episode 1/8."""
    onward = [[[(1.0, (s + 1) % 4, 0.5, s == 3)]] * 2 for s in range(1, 4)]
    table = [[[(1.0, 0, 1.0, True)], [(1.0, 1, 0.5, False)]], *onward]
    fork = MDP.from_table("fork", table, np.eye(4)[0], ("short", "long"), gamma=1.0)
    exact = Solver(fork).gradient(fork.uniform_logits()).sum(axis=0)
    assert_allclose(exact, [-0.25, 0.25])

    run = trainer(toy("Fork"), recipe=recipe, envs=envs, entropy=0, hidden=2)
    seen = spy_on_gradients(run)
    for _ in range(1200):
        run.update()
    # The actor's bias comes after its 2×2 weights. It is the logit that all states share.
    samples = np.array([-gradient[5] for gradient, _ in seen])
    error = samples.std() / len(samples) ** 0.5
    assert error < (0.05 if recipe == "reinforce" else 0.02)
    assert abs(samples.mean() - exact[1]) < 3.5 * error


def test_each_copy_gives_exactly_one_whole_episode():
    """The first to finish would nearly all be the short ones."""
    play = trainer(toy("Fork"), recipe="reinforce", envs=400).update().rollout
    assert (play.terminated.sum(axis=0) == 1).all()
    assert 0.42 < (play.valid.sum(axis=0) == 4).mean() < 0.58


@pytest.mark.parametrize("clip", [0, 0.05])
def test_reuse_differentiates_ratio_times_advantage(clip):
    options = {"reuse": 4, "minibatches": 1, "entropy": 0, "critic_weight": 0, "clip": clip}
    run = trainer(recipe="off-policy", lr=0.01, **options)
    seen = spy_on_gradients(run, keep_stepping=True)
    batch, stats, play = run.update()
    gradient, policy = seen[-1]

    actions = torch.tensor(play.actions).view(-1, 1)
    old = torch.tensor(play.records).flatten(0, 1).gather(1, actions)
    ratio = (
        (policy(torch.from_numpy(play.observations))[0].gather(1, actions) - old).exp().flatten()
    )
    advantage = torch.tensor(batch.steps.weight).flatten()
    surrogate = ratio * advantage
    if clip:
        surrogate = torch.min(surrogate, ratio.clamp(1 - clip, 1 + clip) * advantage)
    assert_allclose(gradient, flat_gradient(-surrogate.mean(), policy), atol=1e-5)
    assert_allclose(batch.steps.ratio.ravel(), ratio.detach(), rtol=1e-4)
    assert stats.reuse.kl > 1e-4
    assert (stats.reuse.clip_fraction > 0) == bool(clip)


def test_a_time_limit_bootstraps_from_the_true_last_observation():
    run = trainer(toy("Timed"), recipe="advantage", gamma=0.9, envs=1, rollout=3)
    for _ in range(5):
        run.update()
    last, first = run.policy.judge(np.array([[3], [0]], np.float32))[1]
    steps = run.update().batch.of_copy(0)
    assert abs(last - first) > 0.01
    assert steps.credit[-1] == pytest.approx(1 + 0.9 * last, abs=1e-6)
    assert (steps.reward[-1], steps.end[-1]) == (1, 2)


@pytest.mark.parametrize("kind", [{}, {"builtin": False}, {"builtin": False, "heavy": True}])
@pytest.mark.parametrize("conv", ["5:4:2", "5:3:1", "5:1:1", "5:2:3", "5:16:4", "4:2:1,3:2:2"])
@pytest.mark.parametrize("shape", [(10, 12, 3), (7, 1, 1), (1, 9, 4)])
def test_the_fast_way_and_the_plain_way_give_one_gradient(kind, conv, shape):
    """The plain way: Conv2d, one pass and backward(). The fast: a product, in chunks, flat."""
    torch.manual_seed(0)
    spec, info = RunSpec(conv=conv, pool=2), replace(Catch.info, shape=shape, **kind)
    plain, fast = ConvPolicy(spec, info), FastConvPolicy(spec, info)
    pictures, weights = torch.randint(256, (18, *shape)).byte()[::2], torch.randn(9)
    plain.calibrate(Inputs(pictures))
    fast.load_arrays(plain.arrays())
    fast.chunk = 4

    def loss_on(policy, steps):
        log_probs, values = policy(pictures[steps])
        of_policy = policy_loss(log_probs[:, 1], weights[steps])
        return of_policy + entropy_loss(log_probs[:, 0], 1) + critic_loss(values, weights[steps], 1)

    loss_on(plain, np.arange(9)).backward()
    wanted = torch.cat([planes_last(each.grad).flatten() for each in plain.parameters()])
    optimizer = Optimizer(fast, "sgd", 0)
    parts = fast.passes(None, np.arange(9))
    optimizer.for_each(lambda policy, rows: loss_on(policy, rows).backward(), parts)
    gradient = optimizer.gradient
    assert len(parts) == 3 and np.concatenate(parts).tolist() == list(range(9))
    assert plain.convs[0].weight.grad.any()
    assert_allclose(gradient, wanted, atol=1e-4, rtol=1e-4)


def test_the_loss_has_the_terms_of_its_equation():
    log_prob, weight, entropy, value, target = torch.tensor(
        [[-1.0, -2], [3, -1], [0.5, 0.25], [1, 2], [0, 4]]
    )
    assert policy_loss(log_prob, weight) == 1
    assert entropy_loss(entropy, coefficient=2) == -1.5
    assert critic_loss(value, target, coefficient=0.5) == 2.5


def test_the_example_runs_and_starts_from_random_play():
    """benchmarks/learning.py trains it until it plays well."""
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "catch.py"))
    returns = example["train"](updates=2)
    assert len(returns) == 2
    assert np.mean(returns) < -4


def test_actions_are_sampled_with_their_probabilities():
    log_probs = np.tile(np.log([0.1, 0.6, 0.3]), (20_000, 1))
    actions = Catch.info.distribution.sample(log_probs, np.random.default_rng(0))
    assert_allclose(np.bincount(actions) / 20_000, [0.1, 0.6, 0.3], atol=0.012)


@pytest.mark.parametrize(
    "options",
    [{"env": "CartPole-v1"}, {"env": "Pendulum-v1"}, {"env": "Acrobot-v1", "adapt": False}],
)
def test_acting_in_numpy_gives_what_the_gradient_is_taken_of(options):
    run = trainer(**options)
    for _ in range(2):
        run.policy.judge(seen := run.update().rollout.observations[:16])
    for policy in (run.policy, copy.deepcopy(run.policy)):
        assert isinstance(policy, FastStatePolicy)
        with torch.no_grad():
            policy.critic.bias += 1
            wanted = policy(policy.inputs(seen))
        for fast, plain in zip(policy.judge(seen), wanted, strict=True):
            assert plain.std() > 0
            assert_allclose(fast, plain, atol=1e-4, rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{"recipe": "ppo"}, {"recipe": "advantage"}, {"recipe": "ppo", "critic_lr": 1e-3}]
)
def test_the_cores_that_share_a_run_change_no_digit_of_it(options):
    thetas = []
    for cores in (1, 5):
        run = trainer("ALE/Pong-v5", **options, envs=4, rollout=8, cores=cores)
        run.policy.chunk = 3
        run.policy.actor.weight.data += 0.01 * torch.arange(6)[:, None]  # or no gradient gets in
        before = run.optimizer.theta.clone()
        run.update(), run.update()
        assert bool(run.optimizer._replicas) == (cores > 1)
        assert not torch.equal(run.optimizer.theta, before)
        thetas.append(run.optimizer.theta)
    assert torch.equal(*thetas)


@pytest.mark.slow
def test_an_atari_run_takes_every_core_that_it_is_given(monkeypatch):
    monkeypatch.setattr("pgarcade.learn.device.usable_cores", lambda: 6)
    emulators = Mock(wraps=AtariVectorEnv)
    monkeypatch.setattr("pgarcade.envs.outside.atari.AtariVectorEnv", emulators)
    run = trainer("ALE/Pong-v5", envs=12)
    # Each of the two lanes leaves one core to the other.
    assert [call.kwargs["num_threads"] for call in emulators.call_args_list[-2:]] == [5, 5]

    together = threading.Barrier(6, timeout=PATIENCE)  # it breaks unless six parts run at once
    places = run.optimizer.for_each(lambda *_: together.wait(), parts=list(range(6)))
    assert sorted(places) == list(range(6))


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "discounted"},
        {"recipe": "ppo"},
        {"recipe": "off-policy", "critic_lr": 0.01},
        {"env": "maze"},
        {"env": "Pendulum-v1"},
    ],
)
def test_no_minibatch_waits_for_a_copy_back_from_the_device(options):
    """The device `meta` holds no numbers, so reading any of them raises."""
    run = trainer(**options)
    rollout = run.play()
    policy = build_policy(run.spec, run.info, torch.device("meta"))
    batch = Samples.of(rollout, run.weigh(rollout)[1], policy, run.spec)
    applied = update(policy, Optimizer(policy, "sgd", 0), batch, run.spec, run.rng)
    with pytest.raises(NotImplementedError, match="no data"):
        applied.mean_loss()


@pytest.mark.parametrize("clip", [0, 0.2])
def test_the_update_clips_as_the_answer_key_does(clip):
    ratio, weight = np.meshgrid([0, 0.79, 0.8, 1, 1.2, 1.21, 1e300], [-2.0, 0, 3])
    found = clipped(torch.from_numpy(ratio), torch.from_numpy(weight), clip)
    assert found.tolist() == applied_weight(ratio, weight, clip).tolist()
