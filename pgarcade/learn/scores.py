"""A request to score a policy on fresh episodes, and its answer."""

from typing import NamedTuple


class Scoring(NamedTuple):
    episodes: int
    seed: list[int]
    greedy: bool  # take the likeliest action, in place of sampling


class Scored(NamedTuple):
    returns: list[float]
    cut_off: int  # episodes that were stopped because they would not end
    kl: float | None  # a language model's, from the model that it started as
