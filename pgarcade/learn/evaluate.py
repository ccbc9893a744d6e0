"""Scoring a policy on fresh episodes."""

from pgarcade.data.settings.spec import RunSpec
from pgarcade.learn.domain import domain_of
from pgarcade.learn.policy import Policy
from pgarcade.learn.scores import Scored, Scoring

EVALUATION_STREAM = 1000  # apart from the streams that a run of the same seed trained on


def evaluate(policy: Policy, spec: RunSpec, episodes: int, seed: int, greedy: bool) -> Scored:
    scoring = Scoring(episodes=episodes, seed=[seed, EVALUATION_STREAM], greedy=greedy)
    return domain_of(policy.info).score(policy, spec, scoring)
