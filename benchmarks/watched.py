"""What watching costs. Run it in a terminal, with a display: it opens the real app and window."""

import asyncio
import json
import statistics
import subprocess
import sys
import time

import click
import psutil
from textual import events

from pgarcade.app.tui.app import Arcade
from pgarcade.data.settings.job import Job
from pgarcade.data.settings.rules import pace as read_pace
from pgarcade.inspector.views import VIEWS


def megabytes() -> float:
    app = psutil.Process()
    return sum(each.memory_info().rss for each in (app, *app.children())) / 2**20


def cpu_seconds() -> float:
    app = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in (app, *app.children()))


def headless_rate(game: str, seconds: float) -> float:
    command = [sys.executable, "-m", "pgarcade", "train", game, "--seconds", str(seconds), "--json"]
    return json.loads(subprocess.run(command, capture_output=True).stdout)["steps_per_second"]


async def measure(app: Arcade, seconds: float, window_log: list, report: list[str]) -> list[float]:
    mode = app.stage.mode
    while not (mode.run.stats and app.window.visible):
        await asyncio.sleep(0.05)
    rates, sizes = [], []
    for _ in range(10):
        steps, began = mode.run.steps, time.monotonic()
        await asyncio.sleep(seconds / 10)
        rates.append((mode.run.steps - steps) / (time.monotonic() - began))
        sizes.append(megabytes())
    (first, began), (last, ended) = (map(float, window_log[0][i].split()) for i in (0, -1))
    report.append(f"window: {(last - first) / (ended - began):.1f} frames a second")
    report.append(f"steps a second in each tenth: {' '.join(f'{r:,.0f}' for r in rates)}")
    report.append(f"MB in all after each tenth: {' '.join(f'{size:.0f}' for size in sizes)}")

    app.post_message(events.Key("space", " "))
    await asyncio.sleep(1)
    before = cpu_seconds()
    await asyncio.sleep(5)
    report.append(f"paused: {(cpu_seconds() - before) / 5:.1%} of a core")
    return rates


@click.command(help=__doc__)
@click.argument("game", default="catch")
@click.option("--seconds", default=60.0)
@click.option("--pace", default="max")
@click.option("--view", default="game")
def main(game: str, seconds: float, pace: str, view: str) -> None:
    job, report, rates, logs = Job({"env": game}, autosave=True, open_ended=True), [], [], []
    app = Arcade(lambda app: app.watch_job(job, read_pace("pace", pace)))
    spawn = app.hub.spawn

    def spawn_counted(module: str, listener=None):
        if module != "pgarcade.app.window":
            return spawn(module, listener)
        child = spawn("benchmarks.counting_window", listener)
        logs.append(child.log)
        return child

    async def drive(_) -> None:
        app.stage.mode.look(VIEWS[view])
        rates.extend(await measure(app, seconds, logs, report))
        app.exit()

    app.hub.spawn = spawn_counted
    app.run(auto_pilot=drive)
    app.hub.close()
    if pace == "max":
        alone = headless_rate(game, min(seconds, 30))
        report.append(
            f"watched, against headless: {statistics.mean(rates) / alone:.0%} of {alone:,.0f}"
        )
    print("\n".join(report))


if __name__ == "__main__":
    main()
