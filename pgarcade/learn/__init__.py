"""Training: the only part of pgarcade that imports torch. Start reading at trainer.py."""
