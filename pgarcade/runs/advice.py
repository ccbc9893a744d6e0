"""What to tell a person whose run is going nowhere: what was seen, and what to try."""

from collections.abc import Iterator

import numpy as np

from pgarcade.data.distributions.gaussian import FIRST_STD, UNBOUNDED
from pgarcade.envs import observations
from pgarcade.learn.trainer import Trainer, Update

PATIENCE = 20_000  # the steps within which a run should have seen a reward and an ending
FLAT_AFTER = 100_000
SURE = 3  # standard errors
WIDE_STD = 25
NARROW = 0.05  # of the entropy that the policy began with

ISOLATED = "{} cannot share a process, so each copy runs in a process of its own."
BLANK = (
    "The picture is blank. Some renderers draw nothing without a screen, as under SDL's dummy "
    "driver. Try --observe state, or the environment's own option for drawing off screen."
)
STILL = (
    "The {} never changes, so the policy cannot tell one step from another. Check what the "
    "environment returns, or choose another part of it with --observe or --observation-key."
)
NO_END = (
    "No episode has ended in {:,} steps, so there is no score yet. If it never ends, add "
    "--endless, or give it a time limit with --env-arg max_episode_steps=500. Training carries on."
)
NO_REWARD = (
    "No reward yet in {:,} steps, so there is nothing to learn from. Random play must find one "
    "first: try an easier version, longer episodes or a reward for progress."
)
ALL_ALIKE = (
    "Every episode in {:,} steps has scored {:g}, so no action looks better than another. Random "
    "play must do better once: try an easier version, longer episodes or a reward for progress."
)
NO_ENTROPY = (
    "The score has not risen in {:,} steps, and the entropy is gone ({:.2f}), so the policy has "
    "stopped exploring. Try a larger --entropy or a smaller --lr."
)
FLAT = (
    "The score has not risen in {:,} steps, though rewards vary and the policy still explores. It "
    "may only need longer. If not, try a larger --frame-stack, or another --gamma or --lr."
)
WORSE = (
    "After {:,} steps the score is {:.3g}: worse than at the start, when it was {:.3g}. Check the "
    "sign of your function: a positive weight makes an action more likely."
)
NO_CRITIC = (
    "Your function reads the episode's values, but this run has no critic, so they are all 0. "
    "Add --baseline critic to train one."
)
WIDE_BOUNDS = (
    "The score has not risen in {:,} steps. The action {} has bounds of {:g} to {:g}, so its first "
    "samples spread by σ = {:g}. If those bounds only mean 'no limit', set the first σ to the size "
    "of a useful action, as in --first-std 0.5."
)


class Adviser:
    """It only reads, and says each thing once."""

    def __init__(self) -> None:
        self._said: set[str] = set()
        self._steps = 0  # that it has seen: a resumed run has had more
        self._first: np.ndarray | None = None
        self._changed = self._paid = False
        self._scores: set[float] = set()

    def advice(self, trainer: Trainer, update: Update) -> list[str]:
        if trainer.info.is_text or (trainer.info.cheap and not trainer.custom):  # known to learn
            return []
        self._observe(trainer, update)
        news = [each for each in self._symptoms(trainer, update) if each[0] not in self._said]
        self._said.update(text for text, *_ in news)
        return [text.format(*figures) for text, *figures in news]

    def _observe(self, trainer: Trainer, update: Update) -> None:
        self._steps += len(update.rollout.observations)
        self._paid |= bool(update.rollout.rewards.any())
        if len(self._scores) < 2:
            self._scores.update(float(f"{each:.9g}") for each in trainer.progress.recent)
        if not self._changed:
            seen = observations.seen(update.rollout.observations)
            self._first = seen[0].copy() if self._first is None else self._first
            self._changed = bool((seen != self._first).any())

    def _symptoms(self, trainer: Trainer, update: Update) -> Iterator[tuple]:
        info, steps = trainer.info, self._steps
        if info.isolated:
            yield ISOLATED, info.title
        custom = trainer.custom
        if custom and custom.reads_values and not trainer.settings.estimator.uses_critic:
            yield (NO_CRITIC,)
        if blank := info.sees_pixels and not self._changed and self._is_blank():
            yield (BLANK,)
        if steps + len(update.rollout.observations) <= PATIENCE:
            return
        if not self._changed and not blank:
            yield STILL, "picture" if info.sees_pixels else "state"
        if not trainer.progress.episodes:
            yield NO_END, steps
        start, rise = _rise(trainer)
        if custom and rise < -SURE:
            yield WORSE, steps, trainer.progress.mean_return, start
        elif (wide := _wide_action(trainer)) and rise <= SURE:
            yield WIDE_BOUNDS, steps, *wide
        elif not self._paid and not any(self._scores):
            yield NO_REWARD, steps
        elif len(self._scores) == 1 and len(trainer.log.curves.mean) > 1:
            if not trainer.progress.has_reached(info.goal) and steps == trainer.progress.steps:
                yield ALL_ALIKE, steps, *self._scores
        elif steps >= FLAT_AFTER * (1 + 2 * info.heavy) and rise <= 2:
            entropy = update.stats.entropy
            narrow = info.distribution.breadth(entropy) < NARROW
            yield (NO_ENTROPY, steps, entropy) if narrow else (FLAT, steps)

    def _is_blank(self) -> bool:
        return self._first is not None and bool((self._first == self._first[0, 0]).all())


def _rise(trainer: Trainer) -> tuple[float, float]:
    """The score at the start, and how many standard errors it has risen by since."""
    progress, curve = trainer.progress, trainer.log.curves.mean
    if len(curve) < 2 or progress.has_reached(trainer.info.goal):
        return np.nan, np.inf
    start, now = curve.points[:3, 1].mean(), curve.points[-1, 1]
    error = np.std(progress.recent) / np.sqrt(len(progress.recent))
    return float(start), float((now - start) / max(error, 1e-12))


def _wide_action(trainer: Trainer) -> tuple[str, float, float, float] | None:
    """A dimension whose first σ is so large that its bounds may not be meant as a range."""
    info = trainer.info
    for name, (low, high) in zip(info.actions, info.bounds, strict=False):
        if not info.first_std and WIDE_STD <= (std := FIRST_STD * (high - low) / 2) < UNBOUNDED / 2:
            return name, low, high, std
    return None
