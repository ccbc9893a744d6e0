"""The weights that another estimator would have given to an episode that has been played."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pgarcade.credit import Experience, reward_to_go, weigh
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import credit_columns
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.data.settings.spec import RunSpec
from pgarcade.errors import UsageError
from pgarcade.inspector.history import History
from pgarcade.inspector.reading import Reading
from pgarcade.inspector.watched_episode import WatchedEpisode

SPARE_UPDATES = 8  # searched for other copies' episodes, beyond twice this episode's own


@dataclass(frozen=True)
class _ToWeigh:
    """A batch in which the watched episode is copy 0."""

    experience: Experience
    rows: slice  # those that belong to the episode


@dataclass(frozen=True)
class _EpisodeSpan:
    """Where one whole episode lies in consecutive rollouts that were joined end to end."""

    copy: int
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start


def supposing(spec: RunSpec, episode: WatchedEpisode, history: History, info: EnvInfo) -> Reading:
    """Weigh the same play again, through the same code that training uses."""
    batches = _batches(spec, episode, history)
    copies = batches[0].experience.rewards.shape[1]
    if spec.baseline == "mean" and copies < 2:
        raise UsageError("The mean baseline needs another finished episode. Train a little more.")

    parts: dict[str, list[np.ndarray]] = {}
    for batch in batches:
        batch_columns = credit_columns(weigh(batch.experience, spec.estimator))
        batch_columns["paid_reward"] = batch.experience.rewards
        for name, column in batch_columns.items():
            parts.setdefault(name, []).append(column[batch.rows, 0])
    columns = {name: np.concatenate(pieces) for name, pieces in parts.items()}
    return Reading(
        info=info,
        episode=episode,
        steps=replace(episode.steps, **columns),
        reward_to_go=reward_to_go(episode.steps.reward, spec.gamma),
        supposed=spec,
    )


def _batches(spec: RunSpec, episode: WatchedEpisode, history: History) -> list[_ToWeigh]:
    """The batches as they were played, unless the estimator needs whole episodes in their place."""
    played = episode.pieces[0].segment.spec
    if spec.sharing not in (1, played.sharing):
        raise UsageError("These copies did not share a start. Press a to train in groups.")
    if spec.estimator.whole_episodes and not played.plays_whole_episodes:
        if not episode.end or episode.first > 0:
            raise UsageError(
                f"{spec.recipe} needs the whole episode. Press f to run on to its end."
            )
        return [_ToWeigh(_whole_episodes(episode, history), rows=slice(0, len(episode.steps)))]
    return [
        _ToWeigh(piece.segment.experience_under(spec.estimator), piece.rows)
        for piece in episode.pieces
    ]


def _whole_episodes(episode: WatchedEpisode, history: History) -> Experience:
    """From a run of rollouts: this episode, beside each other copy's that ended nearest to it."""
    own = [piece.segment for piece in episode.pieces]
    rollouts = _rollouts_by_update(history, rules=own[0].spec.env_args)
    reach = 2 * len(own) + SPARE_UPDATES
    earlier = _consecutive(rollouts, beyond=own[0].update, direction=-1, most=reach)
    later = _consecutive(rollouts, beyond=own[-1].update, direction=1, most=reach)
    segments = [*reversed(earlier), *own, *later]
    joined = _joined([segment.experience for segment in segments])

    steps_before = sum(len(segment.experience.rewards) for segment in earlier)
    start = steps_before + episode.pieces[0].rows.start
    watched = _EpisodeSpan(copy=0, start=start, stop=start + len(episode.steps))
    spans = [watched]
    for copy in range(1, joined.rewards.shape[1]):
        whole = _whole_spans(joined, copy, began_at_start=_all_copies_begin(segments[0]))
        if whole:
            spans.append(min(whole, key=lambda span: abs(span.stop - watched.stop)))
    return _side_by_side(joined, spans)


def _rollouts_by_update(history: History, rules: Mapping[str, object]) -> dict[int, Segment]:
    """The rollouts of training that the history still holds. Other rules make another game."""
    rollouts = {}
    for episode in history.episodes:
        for piece in episode.pieces:
            segment = piece.segment
            is_rollout = not segment.spec.plays_whole_episodes and segment.steps.was_learned_from(0)
            if is_rollout and segment.spec.env_args == rules:
                rollouts[segment.update] = segment
    return rollouts


def _consecutive(
    rollouts: dict[int, Segment], *, beyond: int, direction: int, most: int
) -> list[Segment]:
    """The rollouts of the updates next to `beyond`, nearest first, as far as the first gap."""
    found: list[Segment] = []
    update = beyond + direction
    while update in rollouts and len(found) < most:
        found.append(rollouts[update])
        update += direction
    return found


def _joined(rollouts: list[Experience]) -> Experience:
    """Consecutive rollouts as one long one."""
    latest = rollouts[-1]
    values = [each.values[:-1] for each in rollouts]  # the next rollout repeats the last row
    return Experience(
        rewards=np.concatenate([each.rewards for each in rollouts]),
        terminated=np.concatenate([each.terminated for each in rollouts]),
        truncated=np.concatenate([each.truncated for each in rollouts]),
        valid=np.concatenate([each.valid for each in rollouts]),
        values=np.concatenate([*values, latest.values[-1:]]),
        final_values=np.concatenate([each.final_values for each in rollouts]),
        rho=latest.rho,
        reward_scale=latest.reward_scale,
    )


def _all_copies_begin(segment: Segment) -> bool:
    """Every copy starts an episode at the first step of a run, and of a replay."""
    is_replay = not segment.steps.was_learned_from(0) and not segment.spec.frozen
    return segment.steps.step[0] == 0 and (segment.update == 0 or is_replay)


def _whole_spans(joined: Experience, copy: int, began_at_start: bool) -> list[_EpisodeSpan]:
    """The episodes of one copy whose start and end are both in sight."""
    edges = (np.flatnonzero(joined.ended[:, copy]) + 1).tolist()
    if began_at_start:
        edges.insert(0, 0)
    return [_EpisodeSpan(copy, start, stop) for start, stop in itertools.pairwise(edges)]


def _side_by_side(joined: Experience, spans: list[_EpisodeSpan]) -> Experience:
    """A batch of whole episodes: a column for each span, padded with zeros after its end."""
    longest = max(len(span) for span in spans)

    def columns(array: np.ndarray, length: int = longest) -> np.ndarray:
        padded = np.zeros((length, len(spans)), dtype=array.dtype)
        for column, span in enumerate(spans):
            padded[: len(span), column] = array[span.start : span.stop, span.copy]
        return padded

    return replace(
        joined,
        rewards=columns(joined.rewards),
        terminated=columns(joined.terminated),
        truncated=columns(joined.truncated),
        valid=columns(joined.valid),
        values=columns(joined.values, length=longest + 1),
        final_values=columns(joined.final_values),
    )
