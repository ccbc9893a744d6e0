"""An episode's credit: as the loss used it, or as another estimator would have had it."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pgarcade.credit import Experience, reward_to_go, weigh
from pgarcade.data.distributions.base import Distribution
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import Steps, credit_columns
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.inspector.history import History, WatchedEpisode


@dataclass(frozen=True)
class Reading:
    info: EnvInfo
    episode: WatchedEpisode
    steps: Steps
    reward_to_go: np.ndarray
    supposed: RunSpec | None = None  # set if the numbers are hypothetical

    @cached_property
    def pi(self) -> Distribution:
        return self.info.distribution

    def spec_at(self, step: int) -> RunSpec:
        return self.supposed or self.episode.locate(step)[0].spec

    @cached_property
    def first_difference(self) -> int | None:
        """The first row where the credit is not the reward-to-go."""
        differs = ~np.isclose(self.steps.credit, self.reward_to_go, rtol=1e-5, atol=1e-6)
        return int(differs.argmax()) if differs.any() else None


def actual(episode: WatchedEpisode, info: EnvInfo) -> Reading:
    return Reading(info, episode, episode.steps, episode.reward_to_go)


def supposing(spec: RunSpec, episode: WatchedEpisode, history: History, info: EnvInfo) -> Reading:
    """Weigh the same play again, through the same code that training uses."""
    estimator = spec.estimator
    if spec.sharing not in (1, episode.pieces[0].segment.spec.sharing):
        raise UsageError("These copies did not share a start. Press a to train in groups.")
    if estimator.whole_episodes and not episode.pieces[0].segment.spec.plays_whole_episodes:
        batches = [(_whole_episodes(episode, history, spec), slice(0, len(episode.steps)))]
    else:
        batches = [
            (piece.segment.experience_under(estimator), piece.rows) for piece in episode.pieces
        ]
    if spec.baseline == "mean" and batches[0][0].rewards.shape[1] < 2:
        raise UsageError("The mean baseline needs another finished episode. Train a little more.")

    parts = [
        (credit_columns(weigh(seen, estimator)) | {"paid_reward": seen.rewards}, rows)
        for seen, rows in batches
    ]
    columns = {
        name: np.concatenate([part[name][rows, 0] for part, rows in parts]) for name in parts[0][0]
    }
    to_go = reward_to_go(episode.steps.reward, spec.gamma)
    return Reading(info, episode, replace(episode.steps, **columns), to_go, supposed=spec)


def _whole_episodes(episode: WatchedEpisode, history: History, spec: RunSpec) -> Experience:
    """From a run of rollouts: this episode, beside each other copy's that ended nearest to it."""
    if not episode.end or episode.first:
        raise UsageError(f"{spec.recipe} needs the whole episode. Press f to run on to its end.")
    segments = _unbroken_stretch(episode, history)
    seen = [segment.experience for segment in segments]
    names = ("rewards", "terminated", "truncated", "valid", "final_values")
    joined = {name: np.concatenate([getattr(each, name) for each in seen]) for name in names}
    joined["values"] = np.concatenate([each.values[:-1] for each in seen])

    first = episode.pieces[0]
    before = next(i for i, segment in enumerate(segments) if segment is first.segment)
    start = sum(len(each.rewards) for each in seen[:before]) + first.rows.start
    spans = [(0, start, start + len(episode.steps))]
    opening = segments[0].steps
    all_began_here = opening.step[0] == 0 and (opening.update[0] == 0 or np.isnan(opening.ratio[0]))
    for copy, ended in list(enumerate((joined["terminated"] | joined["truncated"]).T))[1:]:
        edges = ([0] if all_began_here else []) + (np.flatnonzero(ended) + 1).tolist()
        if whole := list(itertools.pairwise(edges)):
            spans.append((copy, *min(whole, key=lambda span: abs(span[1] - spans[0][2]))))

    longest = max(stop - start for _, start, stop in spans)
    padded = {}
    for name, array in joined.items():
        padded[name] = np.zeros((longest + (name == "values"), len(spans)), dtype=array.dtype)
        for column, (copy, start, stop) in enumerate(spans):
            padded[name][: stop - start, column] = array[start:stop, copy]
    return Experience(**padded, rho=seen[-1].rho, reward_scale=seen[-1].reward_scale)


def _unbroken_stretch(episode: WatchedEpisode, history: History) -> list[Segment]:
    """The episode's segments, with those of the consecutive updates on either side."""
    own = [piece.segment for piece in episode.pieces]
    segments = (piece.segment for each in history.episodes for piece in each.pieces)
    rollouts = (each for each in segments if not each.spec.plays_whole_episodes)
    learned_from = (each for each in rollouts if not np.isnan(each.steps.ratio[0]))
    by_update = {int(each.steps.update[0]): each for each in learned_from}

    def onward(segment: Segment, direction: int) -> list[Segment]:
        updates = itertools.count(int(segment.steps.update[0]) + direction, direction)
        kept = itertools.takewhile(by_update.__contains__, updates)
        return [by_update[update] for update in itertools.islice(kept, 2 * len(own) + 8)]

    return [*reversed(onward(own[0], -1)), *own, *onward(own[-1], 1)]
