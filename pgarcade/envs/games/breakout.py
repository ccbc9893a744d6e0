import numpy as np

from pgarcade.envs.games.base import BALL, PLAYER, SIZE, TRAIL, Game, colour, describe, slide

ROWS, COLUMNS = 3, 8  # of bricks, each two pixels wide
FIRST_ROW = 2
FLOOR = SIZE - 1
PADDLE = np.array([[-1], [0], [1]])
IDLE_LIMIT = 400  # steps without a brick, so that no loop is endless


def _wall() -> np.ndarray:
    """The full wall's pixels. Neighbouring bricks differ in shade, so that each can be seen."""
    rows = np.stack([colour(120, 20, 20), colour(120, 70, 0), colour(20, 100, 20)])
    shades = np.tile([1.0, 1.0, 0.7, 0.7], COLUMNS // 2)
    return (rows[:, None, :] * shades[None, :, None]).astype(np.uint8).reshape(ROWS, COLUMNS, 6)


WALL = _wall()


class Breakout(Game):
    info = describe(
        "breakout",
        "Clear 24 bricks with one ball, +1 each. The paddle's ends steer the ball.",
        ("left", "stay", "right"),
        random_return=0.23,
        goal=20.4,
        budget=2_000_000,
        typical_steps=1_000_000,
        fps=24,
    )

    def __init__(self, copies: int) -> None:
        super().__init__(copies)
        self.bricks = np.zeros((copies, SIZE, COLUMNS), dtype=bool)  # by pixel row
        self.paddle = self.integers()  # its middle column
        self.x, self.y = self.integers(), self.integers()
        self.dx, self.dy = self.integers(), self.integers()
        self.left, self.idle = self.integers(), self.integers()

    def restart(self, which: np.ndarray) -> None:
        self.bricks[which, FIRST_ROW : FIRST_ROW + ROWS] = True
        self.left[which], self.idle[which] = ROWS * COLUMNS, 0
        self.paddle[which] = SIZE // 2
        self.x[which] = 1 + self.choose(which, SIZE - 2)
        self.dx[which] = 2 * self.choose(which, 2) - 1
        self.y[which], self.dy[which] = FIRST_ROW + ROWS + 1, 1

    def advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.paddle = slide(self.paddle, actions, 1, SIZE - 2)
        ahead = self.x + self.dx
        self.dx[(ahead < 0) | (ahead >= SIZE)] *= -1
        self.dy[self.y == 0] = 1
        self.x += self.dx

        # A brick turns the ball back. It stays in its row for that step.
        ahead = self.y + self.dy
        broke = self.bricks[self.every, ahead, self.x // 2]
        self.bricks[self.every, ahead, self.x // 2] = False
        self.dy[broke] *= -1
        self.y = np.where(broke, self.y, ahead)
        # Sliding sideways can bring the ball onto a brick of its own row, which breaks too.
        grazed = self.bricks[self.every, self.y, self.x // 2]
        self.bricks[self.every, self.y, self.x // 2] = False
        broken = broke.astype(np.int64) + grazed
        self.left -= broken
        self.idle = np.where(broke, 0, self.idle + 1)

        (low,) = (self.y == FLOOR).nonzero()
        if len(low):
            self._meet_paddle(low)
        ended = (self.y == FLOOR) | (self.left == 0)
        return broken.astype(np.float64), ended, self.idle >= IDLE_LIMIT

    def _meet_paddle(self, low: np.ndarray) -> None:
        hit = low[np.abs(self.x[low] - self.paddle[low]) <= 1]
        offset = self.x[hit] - self.paddle[hit]
        # The middle sends the ball either way, which also breaks up repeating paths.
        self.dx[hit] = np.where(offset == 0, 2 * self.choose(hit, 2) - 1, offset)
        self.y[hit], self.dy[hit] = FLOOR - 1, -1

    def draw(self, screen: np.ndarray) -> None:
        rows = slice(FIRST_ROW, FIRST_ROW + ROWS)
        screen[:, rows] = (self.bricks[:, rows, :, None] * WALL).reshape(-1, ROWS, SIZE, 3)
        screen[self.every, FLOOR, self.paddle + PADDLE] = PLAYER
        behind = np.minimum(np.maximum([self.y - self.dy, self.x - self.dx], 0), SIZE - 1)
        screen[self.every, behind[0], behind[1]] |= TRAIL
        screen[self.every, self.y, self.x] = BALL
