"""pgarcade from a script or a notebook. docs/python.md lists what is public."""

from pgarcade.api.racing import Results, race
from pgarcade.api.recording import Recording, record
from pgarcade.api.run import Evaluation, Run
from pgarcade.api.training import load, train

__all__ = ["Evaluation", "Recording", "Results", "Run", "load", "race", "record", "train"]
