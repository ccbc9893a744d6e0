"""Files: checkpoints, settings, step tables and logs."""
