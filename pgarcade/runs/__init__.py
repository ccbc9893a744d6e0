"""A trainer with its stops and its files, and the camera that follows it."""
