"""What to tell a person whose run is going nowhere: what was seen, and what to try."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pgarcade.data.distributions.gaussian import FIRST_STD, UNBOUNDED
from pgarcade.envs import observations
from pgarcade.learn.trainer import Trainer, Update

PATIENCE = 20_000  # the steps within which a run should have seen a reward and an ending
USUAL_COPIES = 16  # more of them share those steps, so their first episodes end later
FLAT_AFTER = 100_000
HEAVY_PATIENCE = 3  # a heavy network gets this many times as long before its score is called flat
SURE = 3  # standard errors
FEWEST_ALIKE = 16  # fewer episodes may well score the same by chance
FLAT_RISE = 2  # a score that has risen by no more standard errors than this is flat
FIRST_POINTS = 3  # of the curve, whose mean is the score at the start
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


class Symptom:
    """One of the messages above, and the figures that fill it in."""

    def __init__(self, message: str, *figures: object) -> None:
        self.message = message
        self.text = message.format(*figures)


class ScoreRise(NamedTuple):
    first_score: float
    standard_errors: float  # by which the score has risen since


class WideAction(NamedTuple):
    name: str
    low: float
    high: float
    first_std: float


class Adviser:
    """It only reads, and says each thing once."""

    def __init__(self) -> None:
        self._said: set[str] = set()
        self._steps = 0  # that it has seen: a resumed run has had more
        self._first_observation: np.ndarray | None = None
        self._observation_changed = False
        self._was_paid = False
        self._scores: set[float] = set()  # it stops collecting once two differ

    def advice(self, trainer: Trainer, update: Update) -> list[str]:
        if _is_known_to_learn(trainer):
            return []
        self._observe(trainer, update)
        news = []
        for symptom in self._symptoms(trainer, update):
            if symptom.message not in self._said:
                self._said.add(symptom.message)
                news.append(symptom.text)
        return news

    def _observe(self, trainer: Trainer, update: Update) -> None:
        rollout = update.rollout
        self._steps += len(rollout.observations)
        if rollout.rewards.any():
            self._was_paid = True
        if len(self._scores) < 2:
            for score in trainer.progress.recent:
                self._scores.add(float(f"{score:.9g}"))  # rounding errors are no difference
        if not self._observation_changed:
            seen = observations.seen(rollout.observations)
            if self._first_observation is None:
                self._first_observation = seen[0].copy()
            self._observation_changed = bool((seen != self._first_observation).any())

    def _symptoms(self, trainer: Trainer, update: Update) -> Iterator[Symptom]:
        info = trainer.info
        if info.isolated:
            yield Symptom(ISOLATED, info.title)
        custom = trainer.custom
        if custom and custom.reads_values and not trainer.settings.estimator.uses_critic:
            yield Symptom(NO_CRITIC)
        is_blank = info.sees_pixels and self._has_seen_one_colour()
        if is_blank:
            yield Symptom(BLANK)

        steps_after_next_batch = self._steps + len(update.rollout.observations)
        if steps_after_next_batch <= PATIENCE:
            return
        if not self._observation_changed and not is_blank:
            yield Symptom(STILL, "picture" if info.sees_pixels else "state")
        if _is_overdue_to_end(trainer, steps_after_next_batch):
            yield Symptom(NO_END, self._steps)
        cause = self._why_not_learning(trainer, update)
        if cause:
            yield cause

    def _why_not_learning(self, trainer: Trainer, update: Update) -> Symptom | None:
        """The first cause that fits, if the score is not rising."""
        info = trainer.info
        steps = self._steps
        rise = _rise(trainer)
        if trainer.custom and rise.standard_errors < -SURE:
            return Symptom(WORSE, steps, trainer.progress.mean_return, rise.first_score)

        wide = _wide_action(trainer)
        if wide and rise.standard_errors <= SURE:
            return Symptom(WIDE_BOUNDS, steps, *wide)

        if not self._was_paid and not any(self._scores):
            return Symptom(NO_REWARD, steps)

        if len(self._scores) == 1 and len(trainer.log.curves.mean) > 1:
            saw_whole_run = steps == trainer.progress.steps
            # The first episodes to end are the shortest, which in Pong are all lost by 21.
            saw_enough = trainer.progress.episodes >= max(trainer.spec.envs, FEWEST_ALIKE)
            if saw_whole_run and saw_enough and not trainer.progress.has_reached(info.goal):
                (score,) = self._scores
                return Symptom(ALL_ALIKE, steps, score)
            return None

        flat_after = FLAT_AFTER
        if info.heavy:
            flat_after *= HEAVY_PATIENCE
        if steps >= flat_after and rise.standard_errors <= FLAT_RISE:
            entropy = update.stats.entropy
            if info.distribution.breadth(entropy) < NARROW:
                return Symptom(NO_ENTROPY, steps, entropy)
            return Symptom(FLAT, steps)
        return None

    def _has_seen_one_colour(self) -> bool:
        picture = self._first_observation
        if picture is None or self._observation_changed:
            return False
        return bool((picture == picture[0, 0]).all())


def _is_known_to_learn(trainer: Trainer) -> bool:
    if trainer.info.is_text:
        return True
    return trainer.info.cheap and not trainer.custom


def _is_overdue_to_end(trainer: Trainer, steps: int) -> bool:
    """Whether its first episode should have ended by now. Atari's are long, and do end."""
    if trainer.progress.episodes or trainer.info.family == "atari":
        return False
    return steps > PATIENCE * trainer.spec.envs / USUAL_COPIES


def _rise(trainer: Trainer) -> ScoreRise:
    """A run that is at its goal, or too young to judge, counts as rising."""
    progress = trainer.progress
    curve = trainer.log.curves.mean
    if len(curve) < 2 or progress.has_reached(trainer.info.goal):
        return ScoreRise(first_score=np.nan, standard_errors=np.inf)
    _, scores = curve.points.T
    first_score = scores[:FIRST_POINTS].mean()
    standard_error = np.std(progress.recent) / np.sqrt(len(progress.recent))
    standard_errors = (scores[-1] - first_score) / max(standard_error, 1e-12)
    return ScoreRise(float(first_score), float(standard_errors))


def _wide_action(trainer: Trainer) -> WideAction | None:
    """A dimension whose first σ is so large that its bounds may not be meant as a range."""
    info = trainer.info
    if info.first_std:  # the person has chosen it
        return None
    for name, (low, high) in zip(info.actions, info.bounds, strict=False):
        first_std = FIRST_STD * (high - low) / 2
        if WIDE_STD <= first_std < UNBOUNDED / 2:
            return WideAction(name, low, high, first_std)
    return None
