"""What assignments ask to vary."""

import json

import numpy as np
import pytest
import torch
from torch import nn
from torch.autograd import grad

import pgarcade
from pgarcade import PgarcadeError
from pgarcade.data.settings.limits import parameters
from tests.helpers import read_csv, same_weights, toy, trainer


def layers(policy):
    return [each.out_features for each in policy.modules() if isinstance(each, nn.Linear)]


@pytest.mark.parametrize(
    ("env", "hidden", "widths"),
    [
        ("CartPole-v1", 8, [8, 8] * 2),
        ("CartPole-v1", "8,", [8] * 2),
        ("CartPole-v1", " 8, 6,5", [8, 6, 5] * 2),
        ("CartPole-v1", 0, []),
        ("catch", 8, [8]),
        ("catch", [8, 6], [8, 6]),
        ("catch", "0", []),
    ],
)
def test_a_network_has_the_layers_asked_for_and_they_survive_a_save(env, hidden, widths, tmp_path):
    made = trainer(env, hidden=hidden)
    assert layers(made.policy)[2:] == widths
    assert parameters(made.spec, made.info) == len(made.optimizer.theta)
    run = pgarcade.train(env, hidden=hidden, steps=1, out=tmp_path / "run.safetensors")
    assert pgarcade.load(tmp_path / "run.safetensors").settings == run.settings
    run.export(tmp_path / "network.svg", view="network")
    assert ("hidden units" in (tmp_path / "network.svg").read_text("utf-8")) == bool(widths)


def test_a_linear_policy_is_linear_in_the_pixels():
    run = trainer("catch", hidden=0)
    run.update()
    one, other = torch.from_numpy(run.update().rollout.observations[[0, -1]])
    odds = run.policy(torch.stack([0 * one, one // 2, other // 2, one // 2 + other // 2]))[0].diff()
    assert odds[1].abs().max() > 1e-4
    assert torch.allclose(odds[1] + odds[2] - odds[0], odds[3], atol=1e-5)


@pytest.mark.parametrize("hidden", ["8,0", "8,,8", "-1", "wide", [2] * 101])
def test_layers_that_make_no_sense_are_refused(hidden):
    with pytest.raises(PgarcadeError, match="hidden"):
        trainer(hidden=hidden)


@pytest.mark.parametrize("recipe", ["to-go", "ppo", "group"])
def test_a_batch_is_whole_episodes_and_only_just_enough(recipe):
    run = trainer("CartPole-v1", recipe=recipe, batch_steps=600, group=2, lr=0.003)
    sizes, ids = [], []
    for _ in range(12):
        batch = run.update().batch
        seen = batch.experience
        lengths = seen.valid.sum(axis=0)
        assert seen.ended[lengths - 1, np.arange(len(lengths))].all()
        assert seen.ended.sum() == len(lengths)
        assert run.progress.recent[-len(lengths) :] == lengths.tolist()
        sizes.append(lengths.sum())
        ids += batch.steps.episode[0].tolist()
    assert min(sizes) >= 600
    assert np.median(sizes) < 900
    assert len(set(ids)) == len(ids) == run.progress.episodes


def test_a_batch_in_steps_is_traced_whole_and_resumes_exactly(tmp_path):
    out, trace, options = tmp_path / "run.safetensors", tmp_path / "trace.csv", {"envs": 4}
    options |= {"env": "catch", "batch_steps": 300}
    first = pgarcade.train(steps=500, out=out, trace=trace, **options)
    assert len(read_csv(trace)) == first.steps
    resumed, whole = pgarcade.train(resume=out, steps=1500), pgarcade.train(steps=1500, **options)
    assert same_weights(resumed.weights, whole.weights)
    assert whole.step_table()["end"][-1] == "terminated"


def test_a_tiny_batch_still_has_another_episode_for_its_baseline():
    weights = trainer(toy("Toy"), recipe="to-go", batch_steps=1).update().batch.steps.weight
    assert weights.shape == (3, 2)


def test_a_game_with_no_end_has_no_whole_episodes():
    with pytest.raises(PgarcadeError, match="never ends"):
        trainer("dodge", batch_steps=100)


@pytest.mark.parametrize("env", ["catch", "Pendulum-v1"])
def test_a_critic_apart_takes_its_own_steps_as_torch_would(env):
    options = {"recipe": "advantage", "critic_lr": 0.02, "critic_steps": 3, "envs": 4}
    run = trainer(env, **options)
    _, _, rollout = update = run.update()
    plain = trainer(env, **options).policy
    plain.calibrate(plain.inputs(rollout.observations))
    adam = torch.optim.Adam(plain.groups()[1], lr=0.02)
    target = torch.tensor(update.batch.steps.credit[rollout.valid]).float()
    for _ in range(3):
        adam.zero_grad()
        (plain(torch.from_numpy(rollout.observations))[1] - target).square().mean().backward()
        adam.step()
    values = run.policy.judge(rollout.observations)[1]
    assert values.any()
    assert plain.judge(rollout.observations)[1] == pytest.approx(values, rel=0.01, abs=1e-3)


@pytest.mark.parametrize("apart", [{"critic_lr": 0.01}, {"critic_steps": 2}])
def test_a_critic_apart_moves_no_probability_and_resumes_exactly(apart, tmp_path):
    run = trainer("catch", recipe="ppo", **apart)
    seen = torch.from_numpy(run.update().rollout.observations)
    acting, judging = run.policy.groups()
    parameters, values = run.policy(seen)
    assert not any(map(torch.any, grad(values.sum(), acting, materialize_grads=True)))
    assert not any(map(torch.any, grad(parameters.sum(), judging, materialize_grads=True)))

    out, options = tmp_path / "run.safetensors", {"env": "catch", "recipe": "ppo", **apart}
    pgarcade.train(steps=2000, out=out, **options)
    resumed, whole = pgarcade.train(resume=out, steps=5000), pgarcade.train(steps=5000, **options)
    assert same_weights(resumed.weights, whole.weights)


def test_a_run_stops_at_its_episodes_and_its_curve_counts_them(cli, tmp_path):
    flags = ("--episodes", 40, "--envs", 16, "--out", "run.safetensors")
    assert json.loads(cli("train", "catch", *flags, "--json")[1])["episodes"] == 48
    run = pgarcade.train(resume=tmp_path / "run.safetensors", episodes=80)
    assert run.curve_by_episode[:, 0].tolist() == [16, 32, 48, 64, 80]
    assert run.curve_by_episode[:, 1].tolist() == run.curve[:, 1].tolist()
    assert cli("export", "run.safetensors", "curve.svg", "--x-axis", "Episodes")[0] == 0
    assert "<!-- episodes -->" in (tmp_path / "curve.svg").read_text("utf-8")


def test_format_1_gives_its_milestones_as_its_curve_by_episode():
    run = pgarcade.load("catch")
    assert len(run.curve_by_episode) == len(run.milestones) - 1
    assert run.curve_by_episode[-1].tolist() == [run.episodes, run.mean_return]


@pytest.mark.slow
def test_a_race_can_give_each_the_same_episodes(cli, tmp_path):
    flags = ("--recipes", "reinforce,to-go", "--seeds", 1, "--episodes", 32, "--envs", 16)
    _, out, _ = cli("race", "CartPole-v1", *flags, "--out", "race.csv", "--json")
    assert [run["episodes"] for run in json.loads(out)["runs"]] == [32, 32]
    assert [row["episodes"] for row in read_csv(tmp_path / "race.csv")] == ["16", "32"] * 2
