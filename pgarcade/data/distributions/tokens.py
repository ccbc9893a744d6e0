"""A softmax over a vocabulary. A step keeps the token that was drawn, and its likeliest rivals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pgarcade.data.distributions.base import OneAction
from pgarcade.data.distributions.categorical import Categorical
from pgarcade.data.distributions.choice import Bar, Choice
from pgarcade.text import visible

RIVALS = 5
KEPT = 1 + RIVALS  # the drawn token comes first
PART_OF_A_CHARACTER = "…"  # shown for a token that adds no text until the next ones complete it


def record_type(text_bytes: int) -> np.dtype:
    return np.dtype(
        [("ids", "i4", KEPT), ("log_probs", "f4", KEPT), ("texts", f"S{text_bytes}", KEPT)]
    )


def records_from_bytes(stored: np.ndarray) -> np.ndarray:
    """The last axis holds a record's bytes, and its length says how wide the texts are."""
    bytes_of_numbers = record_type(text_bytes=1).itemsize - KEPT
    text_bytes = (stored.shape[-1] - bytes_of_numbers) // KEPT
    return stored.view(record_type(text_bytes))[..., 0]


def with_texts(records: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """The same records, made wide enough for these texts of their tokens."""
    # NumPy drops a NUL from the end of a string.
    flat = [text.replace("\0", "␀").encode() for text in texts.flat]
    encoded = np.array(flat).reshape(texts.shape)
    widened = records.astype(record_type(max(encoded.itemsize, 1)))
    widened["texts"] = encoded
    return widened


@dataclass(frozen=True)
class Tokens(Categorical):
    names: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()

    own_columns = ("ref_log_prob", "leash")

    def sample(self, parameters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """From π itself, with no temperature and no top-k, so that log π is true of the sample."""
        cumulative = np.exp(parameters).cumsum(axis=1, dtype=np.float64)
        thresholds = rng.random((len(cumulative), 1)) * cumulative[:, -1:]
        return (cumulative <= thresholds).sum(axis=1)

    def record(
        self, parameters: np.ndarray, actions: np.ndarray, like: np.ndarray | None = None
    ) -> np.ndarray:
        """A new record has no texts yet: see `with_texts`."""
        if like is None:
            # Sorting by this puts the drawn token first, and then the likeliest of the others.
            sort_key = -parameters
            sort_key[np.arange(len(actions)), actions] = -np.inf
            records = np.zeros(len(actions), record_type(text_bytes=1))
            records["ids"] = np.argpartition(sort_key, range(KEPT), axis=1)[:, :KEPT]
        else:
            records = like.copy()
        records["log_probs"] = np.take_along_axis(parameters, records["ids"], axis=1)
        return records

    def kl(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The tokens that were not kept count as one, so this is at most the true KL."""
        p = _with_the_rest(before)
        q = _with_the_rest(after)
        return (p * np.log(p / q)).sum(axis=-1)

    def breadth(self, entropy: float) -> float:
        return 1.0  # a model that is sure of its answer has not collapsed

    def columns(self, records: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        return {"action": actions, "action_name": texts_of(records)}

    def readable(self, name: str) -> str:
        shown = visible(name).replace(" ", "␣")
        if not shown:
            return PART_OF_A_CHARACTER
        return shown

    def show(
        self,
        record: np.ndarray,
        action: OneAction,
        after: np.ndarray | None = None,
        greedy: bool = False,
    ) -> Choice:
        names = [self.readable(each.decode(errors="replace")) for each in record["texts"]]
        chances = _with_the_rest(record).tolist()
        chances_after = [None] * len(chances)
        if after is not None:
            chances_after = _with_the_rest(after).tolist()
        bars = [
            Bar(name, chances[index], chosen=index == 0, after=chances_after[index])
            for index, name in enumerate(names)
        ]
        bars.sort(key=lambda bar: -bar.chance)
        bars.append(Bar("the rest", chances[-1], chosen=False, after=chances_after[-1]))
        return Choice(f"drawn by chance: {names[0]}", tuple(bars))


def texts_of(records: np.ndarray) -> np.ndarray:
    """The text of each token that was drawn."""
    return np.char.decode(records["texts"][:, 0], "utf-8", "replace")


def _with_the_rest(records: np.ndarray) -> np.ndarray:
    """The chance of each kept token, and then of all the others together."""
    chances = np.exp(records["log_probs"].astype(float))
    rest = 1 - chances.sum(axis=-1, keepdims=True)
    return np.append(chances, rest, axis=-1).clip(1e-12)
