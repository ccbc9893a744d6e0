"""What a trainer sends to be watched."""

from dataclasses import dataclass

import numpy as np

from pgarcade.credit import Experience
from pgarcade.data.records.frames import Frames
from pgarcade.data.records.steps import Steps
from pgarcade.data.settings.spec import RunSpec


@dataclass
class Segment:
    """Copy 0's share of one batch, sent once its numbers are final."""

    steps: Steps
    spec: RunSpec  # the settings in force
    experience: Experience  # of every copy, so that any estimator can be recomputed
    # The history lets go of pictures before rows.
    inputs: Frames | None = None  # what the network was given
    seen: Frames | None = None  # the same, as colour pictures
    own: Frames | None = None  # the environment's own pictures
    crowd: Frames | None = None  # up to 16 copies at each step, for the grid
    start: dict[str, np.ndarray] | None = None  # copy 0's state, where it can be restored
    greedy: bool = False  # the actions were not sampled
