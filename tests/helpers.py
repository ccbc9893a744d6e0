import asyncio
import csv
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer

ROOT = Path(__file__).parent.parent
PATIENCE = int(os.environ.get("PATIENCE", 60))  # seconds, only so that a broken test ends


def need(*names):
    """The path of a program that goes by one of these names. CI may not skip a test without it."""
    for name in names:
        path = shutil.which(name)
        if path:
            return path
    if os.environ.get("CI"):
        pytest.fail(f"{names[0]} is not installed")
    pytest.skip(f"{names[0]} is not installed")


def toy(name):
    return f"tests.toy_envs:{name}-v0"


def trainer(env="catch", watched=False, **options):
    return Trainer(*plan({"env": env, **options}), watched)


def same_weights(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def wait(condition, explain=lambda: "", poll_seconds=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"It never happened.\n{explain()}"
        time.sleep(poll_seconds)
    return result


def play_until(hub, mode, condition, seconds=0.05):
    """Drive a show as the app does. Each tick is the same length, whatever the clock says."""

    def tick():
        hub.drain()
        mode.tick(seconds)
        return condition()

    wait(tick, lambda: f"{mode.failure} {hub.printed()}", poll_seconds=0.004)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(app, wanted):
    """Wait for some text on screen, or for a condition."""
    deadline = time.monotonic() + PATIENCE
    while not (wanted() if callable(wanted) else wanted in screen_text(app)):
        assert time.monotonic() < deadline, f"Never saw {wanted!r} in:\n{screen_text(app)}"
        await asyncio.sleep(0.03)


def parsed_sum(text):
    """A working's line as a reader would add it up: its total, and each term."""
    head, _, terms = text.replace("−", "-").partition(": ")
    products = [each.split()[0].split("×") for each in terms.split(", ") if each[0] in "+-0"]
    return float(head.split()[1]), [np.prod(list(map(float, each))) for each in products]
