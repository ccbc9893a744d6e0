"""Pong: the player has the right paddle, and a scripted opponent has the left."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pgarcade.envs.games.base import (
    BALL,
    DANGER,
    PADDLE,
    PADDLE_REACH,
    PLAYER,
    SIZE,
    STAY,
    TRAIL,
    Game,
    Outcome,
    describe,
    indices,
    slide,
)
from pgarcade.envs.games.rules import Rules, reward

POINTS = 5  # to win the match
TOP = 1  # row 0 shows the score
BOTTOM = SIZE - 1
LEFT = 0
RIGHT = SIZE - 1
SERVING_COLUMN = 2
ALERTNESS = 0.7  # the chance that the opponent moves on a step when the ball is coming
TIME_LIMIT = 3000


def _score_lines() -> np.ndarray:
    """Row 0 for each [won, lost]: one dim pixel a point, from each player's own side."""
    lines = np.zeros((POINTS + 1, POINTS + 1, SIZE, 3), dtype=np.uint8)
    for points in range(1, POINTS + 1):
        lines[points:, :, SIZE - points] = PLAYER // 4
        lines[:, points:, points - 1] = DANGER // 4
    return lines


SCORE_LINES = _score_lines()


@dataclass(frozen=True)
class PongRules(Rules):
    win_reward: float = reward(1.0, "Paid for each point won, when the opponent misses the ball.")
    lose_reward: float = reward(-1.0, "Paid for each point lost, when the player misses the ball.")


class Pong(Game):
    info = describe(
        name="pong",
        description=(
            "First to 5 against a scripted opponent, ±1 a point. The paddle's ends angle the ball."
        ),
        actions=("up", "stay", "down"),
        random_return=-4.4,
        goal=4.0,
        budget=500_000,
        typical_steps=250_000,
        fps=24,
    )
    rules: PongRules
    default_rules = PongRules()
    state_ranges: ClassVar = {
        "paddle": (TOP + 1, BOTTOM - 1),
        "opponent": (TOP + 1, BOTTOM - 1),
        "won": (0, POINTS - 1),
        "lost": (0, POINTS - 1),
        "dx": (-1, 1),
        "dy": (-1, 1),
        "x": (LEFT + 1, RIGHT - 1),
        "y": (TOP, BOTTOM),
        "age": (0, TIME_LIMIT - 1),
    }

    def __init__(self, copies: int, rules: PongRules | None = None) -> None:
        super().__init__(copies, rules)
        self.paddle = self.integers()  # its middle row
        self.opponent = self.integers()
        self.x = self.integers()  # the ball's column
        self.y = self.integers()  # the ball's row
        self.dx = self.integers()
        self.dy = self.integers()
        self.won = self.integers()  # points
        self.lost = self.integers()
        self.age = self.integers()  # steps in this match

    def restart(self, which: np.ndarray) -> None:
        self.paddle[which] = SIZE // 2
        self.opponent[which] = SIZE // 2
        self.won[which] = 0
        self.lost[which] = 0
        self.age[which] = 0
        self._serve(which)

    def _serve(self, which: np.ndarray) -> None:
        self.x[which] = SERVING_COLUMN
        self.dx[which] = 1
        self.y[which] = TOP + 1 + self.choose(which, BOTTOM - TOP - 1)
        self.dy[which] = self.choose(which, 3) - 1

    def advance(self, actions: np.ndarray) -> Outcome:
        self.age += 1
        self.paddle = slide(self.paddle, actions, lowest=TOP + 1, highest=BOTTOM - 1)
        self._move_opponent()
        self._move_ball()

        rewards = np.zeros(self.copies)
        arrived = indices(self.x % RIGHT == 0)  # at LEFT or at RIGHT
        if len(arrived):
            missed = self._bounce_off_paddle(arrived)
            if len(missed):
                rewards[missed] = self._score(missed)
                self._serve(missed)
        return Outcome(
            rewards=rewards,
            terminated=np.maximum(self.won, self.lost) == POINTS,
            timed_out=self.age >= TIME_LIMIT,
        )

    def _move_opponent(self) -> None:
        ball_is_coming = self.dx < 0
        is_alert = self.random(self.every) < ALERTNESS
        towards_ball = np.sign(self.y + self.dy - self.opponent)
        actions = STAY + towards_ball * (ball_is_coming & is_alert)
        self.opponent = slide(self.opponent, actions, lowest=TOP + 1, highest=BOTTOM - 1)

    def _move_ball(self) -> None:
        at_an_edge = _is_outside(self.y + self.dy)
        self.dy[at_an_edge] *= -1
        self.y += self.dy
        self.x += self.dx

    def _bounce_off_paddle(self, arrived: np.ndarray) -> np.ndarray:
        """Send back each ball that meets a paddle. Returns the copies where it was missed."""
        paddles = np.where(self.dx > 0, self.paddle, self.opponent)
        offsets = (self.y - paddles)[arrived]
        is_hit = np.abs(offsets) <= PADDLE_REACH

        hit = arrived[is_hit]
        self.dx[hit] *= -1
        self.x[hit] += self.dx[hit]
        # The middle of a paddle keeps the ball's slope, and an end sends it outwards.
        offset = offsets[is_hit]
        slope = np.where(offset == 0, self.dy[hit], offset)
        trail_is_outside = _is_outside(self.y[hit] - slope)
        self.dy[hit] = np.where(trail_is_outside, -slope, slope)
        return arrived[~is_hit]

    def _score(self, missed: np.ndarray) -> np.ndarray:
        """Count the point in these copies, and return its reward."""
        opponent_missed = self.dx[missed] < 0
        player_missed = self.dx[missed] > 0
        self.won[missed] += opponent_missed
        self.lost[missed] += player_missed
        return np.where(opponent_missed, self.rules.win_reward, self.rules.lose_reward)

    def draw(self, screen: np.ndarray) -> None:
        screen[:, 0] = SCORE_LINES[self.won, self.lost]
        screen[self.every, self.opponent + PADDLE, LEFT] = DANGER
        screen[self.every, self.paddle + PADDLE, RIGHT] = PLAYER
        # The trail shows which way the ball is going.
        screen[self.every, self.y - self.dy, self.x - self.dx] |= TRAIL
        screen[self.every, self.y, self.x] = BALL


def _is_outside(row: np.ndarray) -> np.ndarray:
    return (row < TOP) | (row > BOTTOM)
