"""A language model learns by the same method, and its numbers are the model's own."""

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose

import pgarcade
from pgarcade.learn.language.policy import GAIN, prefixes
from tests import tiny_model
from tests.helpers import same_weights, trainer
from tests.tiny_model import task


def merged(run, folder):
    """The policy as a plain model, with the adapter added into its matrices."""
    plain = transformers.AutoModelForCausalLM.from_pretrained(folder).eval()
    names = {module: name for name, module in run.policy.model.network.named_modules()}
    layers = [plain.get_submodule(names[each]) for each in run.policy.model.adapted]
    with torch.no_grad():
        for layer, adapter in zip(layers, run.policy.adapter, strict=True):
            change = adapter.down * GAIN @ adapter.up
            layer.weight += change.T if isinstance(layer, torch.nn.Linear) else change
    return plain, layers


@torch.no_grad()
def log_probs(model, rollout):
    pairs = zip(prefixes(rollout.observations), rollout.actions[rollout.valid], strict=True)
    return [
        model(torch.tensor([text])).logits[0, -1].log_softmax(0)[token] for text, token in pairs
    ]


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
def test_each_log_prob_is_what_the_plain_model_gives_for_that_text(tmp_path, kind):
    folder = tiny_model.build(tmp_path, kind)
    run = trainer(**task(folder, kl=0.1, lr=0.02))
    run.update(), run.update()
    assert run.policy.model.shares_work
    acting = merged(run, folder)[0]
    batch, stats, rollout = run.update()
    steps, valid = batch.steps, rollout.valid
    starting = transformers.AutoModelForCausalLM.from_pretrained(folder).eval()
    assert not valid.all(), "no answer ended early"
    assert_allclose(steps.log_prob[valid], log_probs(acting, rollout), atol=1e-4)
    assert_allclose(steps.ref_log_prob[valid], log_probs(starting, rollout), atol=1e-4)
    drift = (steps.log_prob - steps.ref_log_prob)[valid]
    assert_allclose(steps.paid_reward[valid], steps.reward[valid] - 0.1 * drift, atol=1e-6)
    assert stats.kl == pytest.approx(drift.sum() / 32, abs=1e-5) != 0
    assert not steps.reward[steps.end == 0].any()


def test_grpo_has_the_weights_and_the_gradient_of_trl(tiny, tmp_path):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    run = trainer(**task(tiny, optimizer="sgd", lr=0.05, max_grad_norm=0))
    run.update()
    plain, layers = merged(run, tiny)
    before = [(each.down.detach().clone(), each.up.detach().clone()) for each in run.policy.adapter]
    batch, _, rollout = run.update()
    answers = [rollout.actions[rollout.valid[:, i], i].tolist() for i in range(32)]
    assert len(set(map(len, answers))) > 1

    def reward(prompts, completions, **_):
        return list(map(tiny_model.vowels, prompts, completions))

    rows = [{"prompt": each} for each in run.collectors[0].env.prompts]
    settings = {"per_device_train_batch_size": 32, "num_generations": 8, "max_completion_length": 6}
    settings |= {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "report_to": []}
    peer = GRPOTrainer(
        plain,
        reward,
        GRPOConfig(str(tmp_path), loss_type="grpo", beta=0, **settings),
        Dataset.from_list(rows),
        processing_class=transformers.AutoTokenizer.from_pretrained(tiny),
    )
    peer._generate_single_turn = lambda *_, **__: (answers, None, None)
    peer.current_gradient_accumulation_steps = 1
    peer.model.train()
    inputs = peer._generate_and_score_completions(rows)
    assert_allclose(batch.steps.weight[0], inputs["advantages"], atol=1e-5)
    peer.compute_loss(peer.model, inputs).backward()
    for layer, adapter, (down, up) in zip(layers, run.policy.adapter, before, strict=True):
        slope = GAIN * layer.weight.grad.T
        assert_allclose((up - adapter.up.detach()) / 0.05, down.T @ slope, atol=2e-5)
        assert_allclose((down - adapter.down.detach()) / 0.05, slope @ up.T, atol=2e-5)
    assert float(slope.abs().max()) > 1e-3


def test_an_easy_reward_rises_and_the_leash_holds_the_drift_back(tiny):
    free, held = (pgarcade.train(**task(tiny, kl=beta), updates=25) for beta in (0, 0.5))
    assert free.batch_curve[-3:, 1].mean() > 1.5 * free.batch_curve[:3, 1].mean()
    assert free.kl_curve[-5:, 1].mean() > 2 * held.kl_curve[-5:, 1].mean()


def test_a_resumed_run_is_the_run_that_never_stopped(tiny, tmp_path):
    whole = pgarcade.train(**task(tiny), updates=4)
    pgarcade.train(**task(tiny), updates=2, out=tmp_path / "half.safetensors")
    with pytest.raises(pgarcade.PgarcadeError, match="--reward"):
        pgarcade.train(resume=tmp_path / "half.safetensors", updates=4)
    again = {"resume": tmp_path / "half.safetensors", "reward": tiny_model.vowels}
    assert same_weights(pgarcade.train(**again, updates=4).weights, whole.weights)


@pytest.mark.parametrize(
    ("body", "message"),
    [("1 / 0", "line 3: ZeroDivisionError"), ("float('nan')", "finite"), ("'1'", "finite")],
)
def test_a_bad_reward_is_named_and_the_run_is_kept(cli, tiny, tmp_path, body, message):
    (tmp_path / "prompts.txt").write_bytes(b"\xef\xbb\xbfa cat\r\n\r\nso:\r\n")
    (tmp_path / "pay.py").write_text(
        "def pay(prompt, answer, calls=[]):\n    calls.append(prompt)\n"
        f"    return len(answer) if len(calls) < 70 and prompt[0] in 'as' else {body}\n"
    )
    flags = ["--model", tiny, "--prompts", "prompts.txt", "--reward", "pay.py:pay", "--tokens", 3]
    status, _, err = cli("train", "text", *flags, "--out", "run.safetensors")
    assert status == 1 and message in err and "Traceback" not in err
    assert len(pgarcade.load(tmp_path / "run.safetensors").kl_curve) == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prompts": [" "]}, "no prompt"),
        ({"prompts": ["a" * 70]}, "has 70 tokens"),
        ({"recipe": "ppo"}, "no critic"),
    ],
)
def test_a_task_that_cannot_work_is_refused(tiny, given, message):
    with pytest.raises(pgarcade.PgarcadeError, match=message):
        pgarcade.train(**task(tiny, **given), updates=1)


def test_sums_is_evaluated_on_prompts_that_training_never_sees():
    from pgarcade.envs.text import sums

    pairs = [
        {frozenset(filter(str.isdigit, each)) for each in sums(held)} for held in (False, True)
    ]
    assert not pairs[0] & pairs[1] and len(sums(False) + sums(True)) == 100


def test_a_folder_of_pickles_is_never_opened(tiny, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    np.save(tmp_path / "pytorch_model.bin", [1])
    with pytest.raises(pgarcade.PgarcadeError, match="Pickles are never opened"):
        pgarcade.train(**task(str(tmp_path)), updates=1)
