"""The policy gradient theorem, computed exactly on finite MDPs, beside what sampling gives."""

from pgarcade.lab.learners import learning_curves
from pgarcade.lab.textbook import reinforce

__all__ = ["learning_curves", "reinforce"]
