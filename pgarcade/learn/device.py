"""Where and how torch runs."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from pgarcade.data.records.progress import Progress
from pgarcade.data.settings.cores import usable_cores
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.text import label


def available_devices() -> list[str]:
    """The fastest comes first."""
    listed = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    working = [name for name in listed if listed[name] and not fault(name)]
    return [*working, "cpu"]


def fault(device: str) -> str:
    """Why it cannot compute, if so. torch also calls a card available that it has no code for."""
    try:
        ones = torch.ones(1, 1, 2, 2, device=device)
        torch.conv2d(ones, ones).item()
    except (RuntimeError, AssertionError) as error:
        return label(str(error).partition("\n")[0], 150)
    return ""


def takes_threads(spec: RunSpec) -> bool:
    """Whether two threads may use the device at once."""
    return spec.device != "mps"


def cores_for(spec: RunSpec, info: EnvInfo) -> int:
    """How many share a run's work. Unlike torch's own threads, they change no digit of it."""
    if info.heavy:
        return spec.cores or usable_cores()
    return spec.lanes


def choose_device(wanted: str, info: EnvInfo) -> str:
    """A small network waits longer for an accelerator's answer than it takes to compute it."""
    if wanted == "auto":
        if info.is_text:
            return available_devices()[0]
        # Not MPS, where torch 2.13 has a slow backward pass for channels-last convolutions.
        if info.heavy and "cuda" in available_devices():
            return "cuda"
        return "cpu"
    if wanted == "cpu" or wanted in available_devices():
        return wanted
    remedy = "Use --device cpu."
    if wanted == "cuda":
        remedy = "Use --device cpu, or install torch for CUDA: python run.py --gpu"
    raise UsageError(f"This torch cannot use the device {wanted} ({fault(wanted)}). {remedy}")


def on_this_machine(spec: RunSpec, progress: Progress) -> RunSpec:
    """A saved run, moved to the CPU from here on if its own device is not here."""
    if spec.device == "cpu" or spec.device in available_devices():
        return spec
    return moved(spec, progress, "cpu")


def moved(spec: RunSpec, progress: Progress, device: str) -> RunSpec:
    """A saved run on another device, with the settings that suit it from here on."""
    if device == spec.device:
        return spec
    suited: dict[str, Any] = {}
    if device == "cpu":
        suited = {"precision": "float32", "threads": 1}
    return replace(spec, device=device).changed(progress.updates, progress.steps, suited)


def use_threads(spec: RunSpec) -> None:
    """The count is shared by the whole process, and it changes how sums round."""
    threads = spec.threads if spec.device == "cpu" else 1
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)


@contextlib.contextmanager
def keeping_threads() -> Iterator[None]:
    """The program that called us gets its own count of threads back."""
    threads = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextlib.contextmanager
def without_denormals() -> Iterator[None]:
    """Adam's averages for unused weights decay into denormals, which a CPU handles very slowly.

    The setting reaches all arithmetic on the thread, so the caller gets its own back.
    """
    torch.set_flush_denormal(True)
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # health.py reports overflow, in words
            yield
    finally:
        torch.set_flush_denormal(False)


def backward_on_this_thread() -> contextlib.AbstractContextManager:
    """For a GPU, torch would hand each backward pass to a thread of its own, and wait for it."""
    return torch.autograd.set_multithreading_enabled(False)


def prepare(spec: RunSpec) -> torch.device:
    use_threads(spec)
    if spec.device == "cuda":  # or cuDNN may sum in another order each time, and a seed not repeat
        torch.backends.cudnn.deterministic = True
        torch.backends.cudnn.benchmark = False
        # With its 10 bits, log π in learning would differ from the one that was played and shown.
        torch.backends.cudnn.allow_tf32 = False
    # Freeing one large block teaches glibc to keep smaller ones, not fault them in at each pass.
    torch.empty(30 * 2**20, dtype=torch.uint8)
    return torch.device(spec.device)
