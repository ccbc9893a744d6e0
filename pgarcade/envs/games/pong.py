import numpy as np

from pgarcade.envs.games.base import BALL, DANGER, PLAYER, SIZE, TRAIL, Game, describe, slide

POINTS = 5
TOP, BOTTOM = 1, SIZE - 1  # row 0 shows the score
RIGHT = SIZE - 1
PADDLE = np.array([[-1], [0], [1]])
ALERTNESS = 0.7  # the chance that the opponent moves on a step when the ball is coming
TIME_LIMIT = 3000


def _score_lines() -> np.ndarray:
    """Row 0 for every score: one dim pixel a point, from each player's own side."""
    lines = np.zeros((POINTS + 1, POINTS + 1, SIZE, 3), dtype=np.uint8)
    for points in range(1, POINTS + 1):
        lines[points:, :, SIZE - points] = PLAYER // 4
        lines[:, points:, points - 1] = DANGER // 4
    return lines


SCORE_LINES = _score_lines()


class Pong(Game):
    info = describe(
        "pong",
        "First to 5 against a scripted opponent, ±1 a point. The paddle's ends angle the ball.",
        ("up", "stay", "down"),
        random_return=-4.4,
        goal=4.0,
        budget=500_000,
        typical_steps=250_000,
        fps=24,
    )

    def __init__(self, copies: int) -> None:
        super().__init__(copies)
        self.paddle, self.opponent = self.integers(), self.integers()  # their middle rows
        self.x, self.y = self.integers(), self.integers()
        self.dx, self.dy = self.integers(), self.integers()
        self.won, self.lost = self.integers(), self.integers()
        self.age = self.integers()

    def restart(self, which: np.ndarray) -> None:
        self.paddle[which] = self.opponent[which] = SIZE // 2
        self.won[which] = self.lost[which] = self.age[which] = 0
        self._serve(which)

    def _serve(self, which: np.ndarray) -> None:
        self.x[which], self.dx[which] = 2, 1
        self.y[which] = TOP + 1 + self.choose(which, BOTTOM - TOP - 1)
        self.dy[which] = self.choose(which, 3) - 1

    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.age += 1
        self.paddle = slide(self.paddle, actions, TOP + 1, BOTTOM - 1)
        awake = (self.dx < 0) & (self.random(self.every) < ALERTNESS)
        chase = 1 + awake * np.sign(self.y + self.dy - self.opponent)
        self.opponent = slide(self.opponent, chase, TOP + 1, BOTTOM - 1)

        ahead = self.y + self.dy
        self.dy[(ahead < TOP) | (ahead > BOTTOM)] *= -1
        self.y += self.dy
        self.x += self.dx

        rewards = np.zeros(self.copies)
        (arrived,) = (self.x % RIGHT == 0).nonzero()
        if len(arrived):
            self._meet_paddle(arrived, rewards)
        return rewards, np.maximum(self.won, self.lost) == POINTS, self.age >= TIME_LIMIT

    def _meet_paddle(self, arrived: np.ndarray, rewards: np.ndarray) -> None:
        paddles = np.where(self.dx > 0, self.paddle, self.opponent)
        offset = (self.y - paddles)[arrived]
        returned = np.abs(offset) <= 1

        hit, angle = arrived[returned], offset[returned]
        self.dx[hit] *= -1
        self.x[hit] += self.dx[hit]
        # The middle of a paddle keeps the ball's slope, unless that would put the trail outside.
        slope = np.where(angle == 0, self.dy[hit], angle)
        behind = self.y[hit] - slope
        self.dy[hit] = np.where((behind < TOP) | (behind > BOTTOM), -slope, slope)

        missed = arrived[~returned]
        if len(missed):
            rewards[missed] = -self.dx[missed]
            self.won += rewards > 0
            self.lost += rewards < 0
            self._serve(missed)

    def draw(self, screen: np.ndarray) -> None:
        screen[:, 0] = SCORE_LINES[self.won, self.lost]
        screen[self.every, self.opponent + PADDLE, 0] = DANGER
        screen[self.every, self.paddle + PADDLE, RIGHT] = PLAYER
        screen[self.every, self.y - self.dy, self.x - self.dx] |= TRAIL
        screen[self.every, self.y, self.x] = BALL
