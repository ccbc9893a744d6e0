"""A softmax over a vocabulary. A step keeps the token that was drawn, and its likeliest rivals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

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
        so_far = np.exp(parameters).cumsum(axis=1, dtype=np.float64)
        return (so_far <= rng.random((len(so_far), 1)) * so_far[:, -1:]).sum(axis=1)

    def record(
        self, parameters: np.ndarray, actions: np.ndarray, like: np.ndarray | None = None
    ) -> np.ndarray:
        """A new record has no texts yet: see `with_texts`."""
        if like is None:
            ranked = -parameters
            ranked[np.arange(len(actions)), actions] = -np.inf
            records = np.zeros(len(actions), record_type(text_bytes=1))
            records["ids"] = np.argpartition(ranked, range(KEPT), axis=1)[:, :KEPT]
        else:
            records = like.copy()
        records["log_probs"] = np.take_along_axis(parameters, records["ids"], axis=1)
        return records

    def kl(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """With all the other tokens as one, so it is never more than the whole vocabulary's."""
        p, q = (_with_the_rest(each) for each in (before, after))
        return (p * np.log(p / q)).sum(axis=-1)

    def breadth(self, entropy: float) -> float:
        return 1.0  # a model that is sure of its answer has not collapsed

    def columns(self, records: np.ndarray, actions: np.ndarray) -> dict[str, np.ndarray]:
        return {"action": actions, "action_name": texts_of(records)}

    def readable(self, name: str) -> str:
        return visible(name).replace(" ", "␣") or PART_OF_A_CHARACTER

    def show(
        self, record: np.ndarray, action: Any, after: np.ndarray | None = None, greedy: bool = False
    ) -> Choice:
        names = [self.readable(each.decode(errors="replace")) for each in record["texts"]]
        chances = _with_the_rest(record).tolist()
        later = [None] * len(chances) if after is None else _with_the_rest(after).tolist()
        *bars, rest = map(Bar, [*names, "the rest"], chances, [True] + [False] * len(names), later)
        bars.sort(key=lambda bar: -bar.chance)
        return Choice(f"drawn by chance: {names[0]}", (*bars, rest))


def texts_of(records: np.ndarray) -> np.ndarray:
    """Of the tokens that were drawn."""
    return np.char.decode(records["texts"][:, 0], "utf-8", "replace")


def _with_the_rest(records: np.ndarray) -> np.ndarray:
    chances = np.exp(records["log_probs"].astype(float))
    return np.append(chances, 1 - chances.sum(axis=-1, keepdims=True), axis=-1).clip(1e-12)
