"""A language model's answers from one batch, kept whole, so that showing them needs no model."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from pgarcade.credit.estimator import Experience
from pgarcade.data.distributions.tokens import RECORD
from pgarcade.data.records.segment import Segment
from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.spec import RunSpec


@dataclass(frozen=True)
class Group:
    prompts: tuple[str, ...]  # of each answer
    steps: Steps  # [token, answer]

    def segments(self, spec: RunSpec) -> list[Segment]:
        """Each answer as an episode of its own, with the others beside it for a what-if."""
        ended = self.steps.end > 0
        valid, segments = ended.cumsum(axis=0) - ended == 0, []
        spec = spec.at(int(self.steps.update[0, 0]))
        for answer, prompt in enumerate(self.prompts):
            paid, ends, real = (
                np.roll(x, -answer, axis=1) for x in (self.steps.paid_reward, ended, valid)
            )
            values = np.zeros((len(paid) + 1, len(self.prompts)))
            seen = Experience(
                paid,
                ends,
                ends & False,
                real,
                values,
                values[1:],
                0.0,
                self.steps.reward_scale[0, 0],
            )
            steps = self.steps[: int(real[:, 0].sum()), answer]
            segments.append(Segment(steps, spec, seen, prompt=prompt, answer=answer))
        return segments

    def arrays(self) -> dict[str, np.ndarray]:
        """As a checkpoint holds it. A record and the prompts are bytes."""
        columns = {
            name: x[..., None].view(np.uint8) if x.dtype.names else x
            for name, x in vars(self.steps).items()
        }
        return columns | {"prompts": np.frombuffer(json.dumps(self.prompts).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """Raises ValueError, KeyError or TypeError if they are not one."""
        prompts = tuple(map(str, json.loads(arrays.pop("prompts").tobytes())))
        for name in ("record", "record_after"):
            arrays[name] = arrays[name].view(RECORD)[..., 0]
        steps = Steps(**arrays)
        shapes = {x.shape for x in arrays.values()}
        counts = [steps.end, steps.step, steps.update, steps.episode]
        is_counted = (
            all(x.dtype.kind == "i" for x in counts)
            and (steps.step == np.arange(len(steps))[:, None])[0].all()
        )
        if shapes != {(len(steps), len(prompts))} or not (
            is_counted
            and prompts
            and (steps.end.clip(0, 1).sum(axis=0) == 1).all()
            and steps.end.max() == 1
        ):
            raise ValueError("a recorded group is misshapen")
        return cls(prompts, steps)
