"""From a question about a run to its answers, which may sharpen one after another."""

from collections.abc import Callable, Iterator

from pgarcade.data.records import questions as q
from pgarcade.data.records.snapshot import Snapshot
from pgarcade.data.settings.env_info import EnvInfo
from pgarcade.lab.truth.episode import EpisodeTruth, PolicyAt
from pgarcade.lab.truth.estimator_scores import scores
from pgarcade.lab.truth.network import activity, fresh_pushes
from pgarcade.learn.resume import saved_policy
from pgarcade.learn.saliency import overlaid, saliency


class Answerer:
    def __init__(self, info: EnvInfo, policy_at: PolicyAt, saved: Callable[[], Snapshot]) -> None:
        self._info, self._policy_at, self._saved = info, policy_at, saved
        self._episode: tuple[object, EpisodeTruth] | None = None

    def answers(self, asked: object) -> Iterator[object]:
        """None means only that the work can be left here for a moment."""
        match asked:
            case q.AskFutures():
                yield from self._truth_of(asked).futures(asked.row)
            case q.AskTruth():
                yield from self._truth_of(asked).refine(asked.row)
            case q.AskSaliency(update, inputs, picture, action):
                policy, used = self._policy_at(update)
                yield q.Saliency(used, overlaid(picture, saliency(policy, inputs, action)))
            case q.AskActivity(update, inputs):
                yield activity(*self._policy_at(update), inputs)
            case q.AskPushes(milestone, seed):
                saved = self._saved()
                yield fresh_pushes(saved, milestone, seed, saved_policy(saved, milestone))
            case q.AskScores():
                yield from scores(self._saved(), asked)

    def _truth_of(self, asked: q.AskTruth) -> EpisodeTruth:
        subject = (asked.episode, asked.gamma, [(s.update, s.rows) for s in asked.stretches])
        if not self._episode or self._episode[0] != subject:
            self._episode = subject, EpisodeTruth(asked, self._info, self._policy_at)
        return self._episode[1]
