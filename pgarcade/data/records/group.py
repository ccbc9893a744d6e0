"""A language model's answers from one batch, kept whole, so that showing them needs no model."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from pgarcade.data.distributions.tokens import records_from_bytes
from pgarcade.data.records.steps import Steps


@dataclass(frozen=True)
class Group:
    prompts: tuple[str, ...]  # of each answer
    steps: Steps  # [token, answer]

    @property
    def valid(self) -> np.ndarray:
        """Which places hold a token, since some answers end early."""
        ended = self.steps.end > 0
        return ended.cumsum(axis=0) == ended

    def arrays(self) -> dict[str, np.ndarray]:
        """As a checkpoint holds it. A record and the prompts are bytes."""
        every = vars(self.steps).items()
        columns = {name: x[..., None].view(np.uint8) if x.dtype.names else x for name, x in every}
        return columns | {"prompts": np.frombuffer(json.dumps(self.prompts).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """Raises ValueError, KeyError or TypeError if they are not one."""
        prompts = tuple(map(str, json.loads(arrays.pop("prompts").tobytes())))
        for name in ("record", "record_after"):
            arrays[name] = records_from_bytes(arrays[name])
        steps = Steps(**arrays)
        counts = steps.end, steps.step, steps.update, steps.episode
        is_whole = {x.shape for x in arrays.values()} == {(len(steps), len(prompts))} and prompts
        is_counted = is_whole and all(x.dtype.kind == "i" for x in counts)
        if not (is_counted and (abs(steps.end).sum(axis=0) == 1).all() and not steps.step[0].any()):
            raise ValueError("a recorded group is misshapen")
        return cls(prompts, steps)
