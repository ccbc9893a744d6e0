"""A language model's answers from one batch, kept whole, so that showing them needs no model."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from pgarcade.data.distributions.tokens import records_from_bytes
from pgarcade.data.records.steps import Steps

RECORD_COLUMNS = (
    "record",
    "record_after",
)  # their items have fields, which safetensors cannot hold


@dataclass(frozen=True)
class Group:
    prompts: tuple[str, ...]  # of each answer
    steps: Steps  # [token, answer]

    @property
    def valid(self) -> np.ndarray:
        """Which places hold a token, since some answers end early."""
        ends_here = self.steps.end > 0
        ends_before = ends_here.cumsum(axis=0) - ends_here
        return ends_before == 0

    def arrays(self) -> dict[str, np.ndarray]:
        """As a checkpoint holds it: the tokens' records and the prompts become bytes."""
        arrays = dict(vars(self.steps))
        for name in RECORD_COLUMNS:
            arrays[name] = arrays[name][..., None].view(np.uint8)
        arrays["prompts"] = np.frombuffer(json.dumps(self.prompts).encode(), np.uint8)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """Raises ValueError, KeyError or TypeError if they are not one."""
        columns = dict(arrays)
        prompts = json.loads(columns.pop("prompts").tobytes())
        for name in RECORD_COLUMNS:
            columns[name] = records_from_bytes(columns[name])
        group = cls(prompts=tuple(str(prompt) for prompt in prompts), steps=Steps(**columns))
        if not _is_well_formed(group):
            raise ValueError("a recorded group is misshapen")
        return group


def _is_well_formed(group: Group) -> bool:
    steps = group.steps
    shape = (len(steps), len(group.prompts))
    if not group.prompts or any(column.shape != shape for column in vars(steps).values()):
        return False
    counts = (steps.end, steps.step, steps.update, steps.episode)
    if any(column.dtype.kind != "i" for column in counts):
        return False
    each_ends_once = (np.abs(steps.end).sum(axis=0) == 1).all()
    return bool(each_ends_once and (steps.step[0] == 0).all())
