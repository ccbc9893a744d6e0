"""A model is loaded as its folder has it, with no request, or else it is refused by name."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

import pgarcade
from pgarcade.envs import models
from tests import tiny_model
from tests.helpers import same_weights, trainer
from tests.tiny_model import task


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def refusal(folder):
    with pytest.raises(pgarcade.PgarcadeError) as caught:
        trainer(**task(str(folder)))
    assert str(folder) in str(caught.value)
    return str(caught.value)


def test_a_model_with_no_head_is_refused_by_the_missing_weights(tmp_path):
    weights = Path(tiny_model.build(tmp_path), "model.safetensors")
    arrays = safetensors.torch.load(weights.read_bytes())
    del arrays["lm_head.weight"]
    safetensors.torch.save_file(arrays, weights)
    assert "lm_head.weight" in refusal(tmp_path)


def test_a_model_that_reads_both_ways_is_refused(tmp_path):
    assert "tokens that follow" in refusal(tiny_model.build(tmp_path, "bert"))


def test_a_quantised_model_is_refused(tmp_path):
    tiny_model.build(tmp_path)
    edit_json(tmp_path / "config.json", quantization_config={"quant_method": "mxfp4"})
    assert "quantised" in refusal(tmp_path)


@pytest.mark.parametrize("way", ["index", "config", "adapter"])
def test_a_pickle_that_the_folder_names_is_never_opened(tmp_path, monkeypatch, way):
    weights = Path(tiny_model.build(tmp_path), "model.safetensors")
    arrays = safetensors.torch.load(weights.read_bytes())
    for name in ("pytorch_model.bin", "adapter_model.bin"):
        torch.save(arrays, tmp_path / name)
    if way == "index":
        weights.rename(tmp_path / "other.safetensors")
        index = {"metadata": {}, "weight_map": dict.fromkeys(arrays, "pytorch_model.bin")}
        (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    elif way == "config":
        edit_json(tmp_path / "config.json", transformers_weights="adapter_model.bin")
    else:
        config = {"peft_type": "LORA", "target_modules": ["q_proj"]}
        (tmp_path / "adapter_config.json").write_text(json.dumps(config))
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("It opened a pickle."))
    assert ("adapter" if way == "adapter" else "Pickles are never opened") in refusal(tmp_path)


def test_a_folder_of_pickles_is_never_opened(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    np.save(tmp_path / "pytorch_model.bin", [1])
    with pytest.raises(pgarcade.PgarcadeError, match="Pickles are never opened"):
        pgarcade.train(**task(str(tmp_path)), updates=1)


def test_a_local_model_makes_no_request(tmp_path):
    """In a process of its own, since GPT-Neo's module asks only when it is first imported."""
    neo = tiny_model.build(tmp_path / "neo", "gpt_neo")
    with_kernel = tiny_model.build(tmp_path / "kernel")
    kernel = "kernels-community/flash-attn2"
    edit_json(Path(with_kernel, "config.json"), attn_implementation=kernel)
    code = """
import os, sys

def stop_before_any_request(event, details):
    if event in ("socket.getaddrinfo", "socket.connect"):
        print("a request", flush=True)
        os._exit(1)

sys.addaudithook(stop_before_any_request)
import pgarcade
from tests.tiny_model import task
for folder in sys.argv[1:]:
    print(len(pgarcade.train(**task(folder), updates=1).evaluate(3).returns))
"""
    command = [sys.executable, "-c", code, neo, with_kernel]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == ["3", "3"], done.stderr


def test_a_model_that_is_saved_over_is_loaded_again(tmp_path):
    folder = tiny_model.build(tmp_path / "model")
    still_open = trainer(**task(folder))
    tiny_model.build(folder, seed=1)
    again = pgarcade.train(**task(folder), updates=1)
    fresh = pgarcade.train(**task(tiny_model.build(tmp_path / "fresh", seed=1)), updates=1)
    assert same_weights(again.weights, fresh.weights)
    still_open.update()
    assert not same_weights(still_open.policy.arrays(), fresh.weights)


def test_runs_that_are_open_at_once_share_weights_and_nothing_else(tiny):
    alone = pgarcade.train(**task(tiny), updates=2)
    first, second = trainer(**task(tiny)), trainer(**task(tiny, seed=1))
    for _ in range(2):
        first.update(), second.update()
    assert same_weights(first.policy.arrays(), alone.weights)
    heads = [each.policy.model.network.get_output_embeddings() for each in (first, second)]
    assert heads[0].weight is heads[1].weight and heads[0] is not heads[1]


@pytest.mark.parametrize("passes_before", [1, 4, 9, 10])
def test_ctrl_c_in_any_pass_leaves_the_next_run_as_it_would_have_been(tiny, passes_before):
    wanted = pgarcade.train(**task(tiny), updates=2)
    stopped = trainer(**task(tiny))
    countdown = iter(range(passes_before))

    def interrupt(module, *_):
        if type(module).__name__ == "LlamaRotaryEmbedding" and next(countdown, None) is None:
            raise KeyboardInterrupt

    hook = torch.nn.modules.module.register_module_forward_hook(interrupt)
    with hook, pytest.raises(KeyboardInterrupt):
        stopped.update()
    assert same_weights(pgarcade.train(**task(tiny), updates=2).weights, wanted.weights)


def test_either_end_token_ends_an_answer(tmp_path):
    tiny_model.build(tmp_path)
    ends = [tiny_model.LETTERS.index(letter) for letter in "xyz"]
    edit_json(tmp_path / "generation_config.json", eos_token_id=ends)
    answers = []
    run = trainer(**task(str(tmp_path), tokens=12, reward=lambda _, a: answers.append(a) or 0))
    rollout = run.update().rollout
    is_end = np.isin(rollout.actions, [0, *ends]) & rollout.valid
    assert np.isin(rollout.actions[is_end], ends).any()
    assert rollout.terminated[is_end].all()
    assert not set("xyz") & set("".join(answers))


@pytest.fixture
def fake_hub(tiny, tmp_path, monkeypatch):
    """Serves the tiny model under any name, and lists the files that were asked for."""
    import huggingface_hub as hub
    import transformers

    asked = []

    def fetch(model, name, **_):
        asked.append(name)
        return str(Path(tiny, name))

    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "hf_hub_download", fetch)
    monkeypatch.setattr(hub, "file_exists", lambda _, name, **__: Path(tiny, name).exists())
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda _: type("File", (), {"size": 1}))
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", lambda *_, **__: None)
    return asked


def test_download_fetches_the_list_of_end_tokens(fake_hub, tmp_path):
    models.download("somebody/model", "", print)
    assert "generation_config.json" in fake_hub

    fake_hub.clear()
    models.complete("somebody/model", tmp_path / "snapshots" / ("0" * 40))
    assert fake_hub == ["generation_config.json"]
