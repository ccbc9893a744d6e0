import numpy as np

from pgarcade.envs.games.base import PLAYER, PRIZE, Game, colour, describe, enlarge, slide

SIDE = 8
FLOOR = SIDE - 1
COIN_CHANCE = 0.5  # that a new row holds a coin
ROCKS = 2  # lanes drawn for rocks in each new row; they may coincide

EMPTY, COIN, ROCK, SHIP = range(4)
PALETTE = np.stack([colour(0, 0, 0), PRIZE, colour(150, 0, 40), PLAYER])
PAY = np.array([0.0, 1.0, -1.0])


class Dodge(Game):
    info = describe(
        "dodge",
        "Coins and rocks rain for ever: +1 a gold coin, −1 a red rock. Scored per 100 steps.",
        ("left", "stay", "right"),
        random_return=-15.75,
        goal=20.1,  # 80% of the way from random play to the scripted player's 28.96
        budget=1_000_000,
        typical_steps=50_000,
        fps=8,
        endless=True,
    )

    def __init__(self, copies: int) -> None:
        super().__init__(copies)
        self.sky = np.zeros((copies, FLOOR, SIDE), dtype=np.int8)  # the rows above the ship
        self.ship = self.integers()

    def restart(self, which: np.ndarray) -> None:
        self.ship[which] = SIDE // 2
        for row in range(FLOOR):
            self._fill(which, row)

    def _fill(self, which: np.ndarray, row: int) -> None:
        self.sky[which, row] = EMPTY
        for _ in range(ROCKS):
            self.sky[which, row, self.choose(which, SIDE)] = ROCK
        lane = self.choose(which, round(SIDE / COIN_CHANCE))
        self.sky[which[lane < SIDE], row, lane[lane < SIDE]] = COIN

    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.ship = slide(self.ship, actions, 0, SIDE - 1)
        rewards = PAY[self.sky[self.every, -1, self.ship]]
        self.sky[:, 1:] = self.sky[:, :-1]
        self._fill(self.every, 0)
        never = np.zeros(self.copies, dtype=bool)
        return rewards, never, never

    def draw(self, screen: np.ndarray) -> None:
        cells = np.zeros((self.copies, SIDE, SIDE), dtype=np.int8)
        cells[:, :FLOOR] = self.sky
        cells[self.every, FLOOR, self.ship] = SHIP
        enlarge(cells, PALETTE, screen)

    def scripted_actions(self) -> np.ndarray:
        """The player that sets the goal: it takes the best path through all that is on screen."""
        best = np.zeros((self.copies, SIDE))  # the most that can be had from each lane
        for row in range(FLOOR):
            gain = np.pad(PAY[self.sky[:, row]] + best, ((0, 0), (1, 1)), constant_values=-np.inf)
            by_action = np.stack([gain[:, :-2], gain[:, 1:-1], gain[:, 2:]])
            best = by_action.max(axis=0)
        return by_action[:, self.every, self.ship].argmax(axis=0)
