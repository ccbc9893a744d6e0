"""A few rewards that can be edited, and the weight that each estimator gives their steps."""

from collections.abc import Sequence

import numpy as np

from pgarcade.app.modes.mode import Mode
from pgarcade.credit import reward_to_go, whole_return
from pgarcade.inspector.inspection import next_gamma
from pgarcade.render.view import Table, View
from pgarcade.text import score

MAX_STEPS = 6
MAX_REWARD = 99


class RewardsMode(Mode):
    def __init__(self, rewards: Sequence[float], gamma: float = 0.5) -> None:
        super().__init__()
        self.rewards, self.gamma = list(rewards), gamma
        self.cursor = 0
        self.revealed = 0  # how many of the estimators are on show

    def estimators(self) -> dict[str, np.ndarray]:
        return {
            "whole return": whole_return(self.rewards),
            "reward-to-go": reward_to_go(self.rewards),
            f"with γ = {self.gamma:g}": reward_to_go(self.rewards, self.gamma),
        }

    def reveal(self, by: int) -> None:
        self.revealed = (self.revealed + by) % (len(self.estimators()) + 1)

    def move(self, by: int) -> None:
        self.cursor = (self.cursor + by) % len(self.rewards)

    def edit(self, by: int) -> None:
        edited = self.rewards[self.cursor] + by
        self.rewards[self.cursor] = min(max(edited, -MAX_REWARD), MAX_REWARD)

    def resize(self, by: int) -> None:
        length = min(max(len(self.rewards) + by, 1), MAX_STEPS)
        self.rewards = [*self.rewards, 0][:length]
        self.cursor = min(self.cursor, length - 1)

    def slide_gamma(self, direction: int) -> None:
        self.gamma = next_gamma(self.gamma, direction)
        self.revealed = len(self.estimators())

    def view(self) -> View:
        steps = [f"▸{t}" if t == self.cursor else str(t) for t in range(len(self.rewards))]
        rows = [("step", *steps), ("reward", *map(score, self.rewards))]
        for index, (name, weights) in enumerate(self.estimators().items()):
            shown = index < self.revealed
            rows.append((name, *map(score, weights)) if shown else ("",) * len(rows[0]))
        return View("One episode", "arrows edit the rewards", table=Table(tuple(rows), signed=True))
