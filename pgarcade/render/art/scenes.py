"""From a game's 16×16 observation to its sprites. So the art knows no more than the policy."""

import math
from functools import lru_cache

import numpy as np

from pgarcade.envs.games import base, breakout, dodge, pong, slalom, snake
from pgarcade.render.shapes import Sprite
from pgarcade.render.view import Motion

MOVING = {"apple", "basket", "ball", "trail", "bat", "rival", "paddle", "head", "tail", "ship"}
MOVING |= {"skier", "gate", "flag"}
FURTHEST_MOVE = 2.1  # anything that is further from its last place has jumped
SPARKS = 8


def _find(frame: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The middle of each pixel of this colour, as rows of x and y."""
    return np.argwhere((frame == colour).all(axis=2))[:, ::-1] + 0.5


def _one(name: str, frame: np.ndarray, colour: np.ndarray) -> list[Sprite]:
    found = _find(frame, colour)
    return [Sprite(name, *found.mean(axis=0).tolist())] if len(found) else []


def _cells(name: str, frame: np.ndarray, colour: np.ndarray) -> list[Sprite]:
    """On a board whose cells are 2×2 pixels."""
    return [Sprite(name, x, y) for x, y in (2 * _find(frame[::2, ::2], colour)).tolist()]


def _ball(frame: np.ndarray) -> list[Sprite]:
    """Its trail is how the policy can tell which way it is going."""
    untouched = np.where((frame == base.BALL).all(axis=2, keepdims=True), 0, frame)
    return _one("trail", untouched & base.TRAIL, base.TRAIL) + _one("ball", frame, base.BALL)


def _catch(frame: np.ndarray) -> list[Sprite]:
    return _one("basket", frame, base.PLAYER) + _one("apple", frame, base.PRIZE)


def _pong(frame: np.ndarray) -> list[Sprite]:
    colours = {"won": base.PLAYER // 4, "lost": base.DANGER // 4}
    points = [
        Sprite(n, x, y) for n, c in colours.items() for x, y in _find(frame[: pong.TOP], c).tolist()
    ]
    return (
        points + _one("rival", frame, base.DANGER) + _one("bat", frame, base.PLAYER) + _ball(frame)
    )


def _breakout(frame: np.ndarray) -> list[Sprite]:
    rows = frame[breakout.FIRST_ROW : breakout.FIRST_ROW + breakout.ROWS]
    standing = (rows == breakout.WALL.reshape(rows.shape)).all(axis=2).reshape(len(rows), -1, 2)
    bricks = [
        Sprite(f"brick{row}", 2 * column + 1, breakout.FIRST_ROW + row + 0.5)
        for row, column in np.argwhere(standing.any(axis=2)).tolist()
    ]
    return bricks + _one("paddle", frame, base.PLAYER) + _ball(frame)


def _snake(frame: np.ndarray) -> list[Sprite]:
    names = {snake.FRUIT: "apple", snake.TAIL: "tail", snake.BODY: "body", snake.NECK: "body"}
    parts = [
        each for cell, name in names.items() for each in _cells(name, frame, snake.PALETTE[cell])
    ]
    for head in _cells("head", frame, snake.PALETTE[snake.HEAD]):
        angle = math.degrees(math.atan2(head.y - parts[-1].y, head.x - parts[-1].x))
        parts.append(head._replace(angle=round(angle)))
    return parts


def _dodge(frame: np.ndarray) -> list[Sprite]:
    names = {dodge.ROCK: "rock", dodge.COIN: "coin", dodge.SHIP: "ship"}
    return [
        each for cell, name in names.items() for each in _cells(name, frame, dodge.PALETTE[cell])
    ]


def _slalom(frame: np.ndarray) -> list[Sprite]:
    flags = [Sprite("flag", x, y) for x, y in _find(frame, base.DANGER).tolist()]
    light = frame[slalom.SKIER_ROW, :, 2].astype(float)
    x = round(float(light @ (np.arange(base.SIZE) + 0.5) / (light.sum() or 1)), 2)
    return [*_one("gate", frame, base.DANGER), *flags, Sprite("skier", x, slalom.SKIER_ROW + 0.5)]


# Each ends with the sprite at which its rewards happen.
SCENES = {
    "catch": _catch,
    "pong": _pong,
    "snake": _snake,
    "breakout": _breakout,
    "dodge": _dodge,
    "slalom": _slalom,
}


@lru_cache(maxsize=128)
def _read(game: str, frame: bytes) -> list[Sprite]:
    return SCENES[game](np.frombuffer(frame, np.uint8).reshape(base.SIZE, base.SIZE, 3))


def scene(game: str, frame: np.ndarray, motion: Motion | None = None) -> tuple[Sprite, ...]:
    sprites = _read(game, frame.tobytes())
    if motion and motion.before is not None and motion.share < 1:
        before = _read(game, motion.before.tobytes())
        sprites = [_on_its_way(each, before, motion.share) for each in sprites]
    if game == "catch" and motion and motion.reward and np.all(motion.rewarded == frame):
        basket, apple = _read(game, frame.tobytes())
        sprites = [_after_its_move(basket, apple, motion.reward), sprites[-1]]
    return Sprite(game), *sprites, *(_burst(game, motion) if motion else ())


def _after_its_move(basket: Sprite, apple: Sprite, reward: float) -> Sprite:
    """A step's own move can decide a catch, and a miss must not be shown in the basket."""
    gap = basket.x - apple.x
    is_decisive = (abs(gap) <= 1) != (reward > 0)
    return basket._replace(x=basket.x - math.copysign(1, gap) * reward) if is_decisive else basket


def _on_its_way(sprite: Sprite, before: list[Sprite], share: float) -> Sprite:
    if sprite.name in ("rock", "coin"):  # they all fall together
        return sprite._replace(y=sprite.y - 2 * (1 - share))
    same = [each for each in before if each.name == sprite.name and each.name in MOVING]
    last = min(same, key=lambda each: math.dist(each[1:3], sprite[1:3]), default=sprite)
    if math.dist(last[1:3], sprite[1:3]) > FURTHEST_MOVE:
        return sprite
    x, y = last.x + share * (sprite.x - last.x), last.y + share * (sprite.y - last.y)
    return sprite._replace(x=x, y=y)


def reward_place(game: str, frame: np.ndarray) -> tuple[float, float]:
    return _read(game, frame.tobytes())[-1][1:3]


def _burst(game: str, motion: Motion) -> list[Sprite]:
    if not motion.reward or motion.rewarded is None:
        return []
    (x, y), reach = reward_place(game, motion.rewarded), 0.9 + 1.8 * motion.age**0.6
    name = "shard" if game == "breakout" else "praise" if motion.reward > 0 else "blame"
    turns = (math.tau * (spark + 0.5) / SPARKS for spark in range(SPARKS))
    return [
        Sprite(name, x + reach * math.cos(t), y + reach * math.sin(t) + motion.age**2)
        for t in turns
    ]
