"""What assignments ask to vary."""

import pytest
import torch
from torch import nn

import pgarcade
from pgarcade import PgarcadeError
from pgarcade.settings.limits import parameters
from tests.helpers import trainer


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
    one, other = run.update().rollout.observations[[0, -1]]
    odds = run.policy(torch.stack([0 * one, one // 2, other // 2, one // 2 + other // 2]))[0].diff()
    assert odds[1].abs().max() > 1e-4
    assert torch.allclose(odds[1] + odds[2] - odds[0], odds[3], atol=1e-5)


@pytest.mark.parametrize("hidden", ["8,0", "8,,8", "-1", "wide", [2] * 101])
def test_layers_that_make_no_sense_are_refused(hidden):
    with pytest.raises(PgarcadeError, match="hidden"):
        trainer(hidden=hidden)
