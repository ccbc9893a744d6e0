"""How long the truth takes, from the command to its first answer, with the real worker."""

import contextlib
import statistics
import time

from pgarcade.app.modes.replay import ReplayMode
from pgarcade.data.settings.job import Source
from pgarcade.envs.games import GAMES
from pgarcade.inspector.views import TruthView
from pgarcade.runs.hub import Hub

TRIES = 7


def until(hub: Hub, mode: ReplayMode, condition) -> None:
    while not condition():
        hub.drain()
        mode.tick(0)
        time.sleep(1 / 32)  # the app's own tick


def wait_for_truth(hub: Hub, game: str, seed: int) -> float:
    mode = ReplayMode(hub, Source(game, milestone=5), seed)
    until(hub, mode, lambda: mode.settled)
    began = time.perf_counter()
    mode.look(TruthView)
    until(hub, mode, lambda: mode.view().figure)
    seconds = time.perf_counter() - began
    mode.close()
    return seconds


if __name__ == "__main__":
    with contextlib.closing(Hub()) as hub:
        for game in GAMES:
            waits = [1000 * wait_for_truth(hub, game, seed) for seed in range(TRIES)]
            print(f"{game}: median {statistics.median(waits):.0f} ms, worst {max(waits):.0f}")
