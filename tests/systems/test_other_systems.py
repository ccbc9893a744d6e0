"""Windows, macOS, CUDA and MPS, as far as Linux can imitate them."""

import contextlib
import ctypes
import io
import os
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace

import pytest
import torch

import pgarcade
from pgarcade.cli import output
from pgarcade.data.settings.spec import EnvSettings
from pgarcade.envs.catalog import describe_env, open_env
from pgarcade.envs.outside import guard, opengl
from pgarcade.errors import UsageError
from pgarcade.learn import device
from pgarcade.learn.collector import Collector
from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer
from pgarcade.processes import child_options
from pgarcade.runs.store import checkpoint
from pgarcade.runs.store.files import check_writable
from tests import tiny_model


class Console(io.StringIO):
    """As on Windows, it can be written to only while its descriptor is still the console."""

    def __init__(self, descriptor):
        super().__init__()
        self.descriptor, self.console = descriptor, os.fstat(descriptor)

    def write(self, text):
        if not os.path.samestat(self.console, os.fstat(self.descriptor)):
            raise OSError("The handle is invalid")
        return super().write(text)


def test_what_outside_code_prints_reaches_a_windows_console(monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := Console(1))
    monkeypatch.setattr(sys, "stderr", err := Console(2))
    with output.quarantine():
        print("γ is high")
        print("a warning", file=sys.stderr)
    assert (out.getvalue(), err.getvalue()) == ("", "γ is high\na warning\n")


def test_a_child_writes_utf8_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    printed = subprocess.check_output([sys.executable, "-c", "print('γ−é')"], **child_options())
    assert printed.decode("utf-8").strip() == "γ−é"


def test_a_score_keeps_its_sign_in_a_code_page():
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", "replace")
    output.say("mean −5.0", pipe)
    assert pipe.buffer.getvalue().strip() == b"mean -5.0"


def test_a_child_on_windows_does_not_share_the_console_that_may_close(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
        patch.setattr(sys, "platform", "win32")
        options = child_options()
    assert options["creationflags"] == 0x08000000
    assert "start_new_session" not in options


def test_a_read_only_folder_on_windows_is_tried_once(monkeypatch, tmp_path):
    tries = []

    def refuse(*arguments, **options):
        tries.append(arguments)
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "_O_TMPFILE_WORKS", False, raising=False)
        patch.setattr(tempfile, "TMP_MAX", 50)
        patch.setattr(tempfile, "_os", type(os)("os"))
        vars(tempfile._os).update(vars(os), name="nt", open=refuse)
        patch.setattr(os, "open", refuse)
        with pytest.raises(UsageError, match="Access is denied"):
            check_writable(tmp_path / "run.safetensors")
    assert len(tries) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="It asks the C library, as SDL does")
def test_on_a_mac_an_environment_renders_off_screen_and_the_window_does_not(monkeypatch):
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_char_p
    monkeypatch.setattr(guard, "ON_A_MAC", True)
    monkeypatch.setenv("SDL_VIDEODRIVER", "cocoa")
    guarded = guard.Guard("A game", 60)
    try:
        seen = guarded.call(lambda: (getenv(b"SDL_VIDEODRIVER"), child_options()["env"]))
    finally:
        guarded.close()
    assert (seen[0], seen[1]["SDL_VIDEODRIVER"]) == (b"dummy", "cocoa")
    assert getenv(b"SDL_VIDEODRIVER") == b"cocoa"


@pytest.mark.skipif(torch.cuda.is_available(), reason="It needs a torch that cannot use a card")
def test_a_card_that_is_listed_but_cannot_compute_is_passed_over(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    heavy = describe_env(EnvSettings(env="ALE/Pong-v5"))
    assert device.choose_device("auto", heavy) != "cuda"
    with pytest.raises(UsageError, match=r"cannot use the device cuda \(.+\)"):
        device.choose_device("cuda", heavy)


@pytest.mark.parametrize("game", ["ALE/Pong-v5", "ALE/Breakout-v5"])
def test_a_card_computes_in_float32_unless_it_is_asked_not_to(monkeypatch, game):
    monkeypatch.setattr(device, "available_devices", lambda: ["cuda", "cpu"])
    spec, _ = plan({"env": game})
    assert (spec.device, spec.precision) == ("cuda", "float32")


def test_cudnn_is_made_to_repeat_and_to_keep_every_bit(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", False)
    device.prepare(replace(plan({"env": "catch"})[0], device="cuda"))
    assert torch.backends.cudnn.deterministic
    assert not torch.backends.cudnn.allow_tf32


def test_lanes_take_turns_on_mps(monkeypatch):
    threads, play = set(), Collector.play

    def noting(*arguments, **keywords):
        threads.add(threading.current_thread())
        return play(*arguments, **keywords)

    monkeypatch.setattr(Collector, "play", noting)
    monkeypatch.setattr(device, "prepare", lambda spec: torch.device("cpu"))
    spec, info = plan({"env": "catch", "lanes": 2})
    Trainer(replace(spec, device="mps"), info).update()
    assert threads == {threading.main_thread()}


def test_auto_passes_over_mps_which_can_still_be_asked_for(monkeypatch):
    monkeypatch.setattr(device, "available_devices", lambda: ["mps", "cpu"])
    heavy = describe_env(EnvSettings(env="ALE/Pong-v5"))
    assert [device.choose_device(each, heavy) for each in ("auto", "mps")] == ["cpu", "mps"]


def test_a_gpu_run_resumed_on_the_cpu_leaves_bfloat16(tmp_path):
    saved, path = pgarcade.train("catch", updates=1)._saved, tmp_path / "run.safetensors"
    on_a_gpu = replace(saved.spec, device="cuda", precision="bfloat16")
    checkpoint.write(path, replace(saved, spec=on_a_gpu))
    assert pgarcade.train(resume=path, device="cpu", updates=2).settings["precision"] == "float32"


@pytest.mark.parametrize("observe", ["state", "pixels"])
def test_on_a_mac_mujoco_draws_on_a_main_thread(monkeypatch, observe):
    monkeypatch.setattr(opengl, "NEEDS_MAIN_THREAD", True)
    monkeypatch.setattr(opengl, "works", lambda: True)
    settings = EnvSettings(env="tests.toy_envs:MainThreadPainter", observe=observe)
    with contextlib.closing(open_env(settings, 1, watched=True)) as env:
        env.reset(0)
        assert env.own_pictures(1)[0].any()


@pytest.mark.parametrize("here", [["cuda", "cpu"], ["mps", "cpu"], ["cpu"]])
def test_auto_trains_scores_and_asks_a_language_model_on_a_gpu(monkeypatch, tiny, here):
    from pgarcade.learn.language import policy, pretrained

    loaded_on = []

    def load_on_the_cpu(settings, wanted):
        loaded_on.append(wanted)
        return pretrained.load_pretrained(settings, "cpu")

    monkeypatch.setattr(device, "available_devices", lambda: here)
    monkeypatch.setattr(device, "prepare", lambda spec: torch.device("cpu"))
    monkeypatch.setattr(policy, "load_pretrained", load_on_the_cpu)
    run = pgarcade.train(**tiny_model.task(tiny), updates=0)
    run.evaluate(1)
    run.ask("a")
    assert loaded_on == 3 * here[:1]
    assert run.settings["precision"] == "float32"
    monkeypatch.setattr(device, "available_devices", lambda: ["cpu"])
    run.evaluate(1)
    assert loaded_on[-1] == "cpu"
