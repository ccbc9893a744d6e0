"""Other people's environments, adapted to the same interface as the games."""
