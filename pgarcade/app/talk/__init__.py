"""Talk mode: a script of scenes, and the director that plays it."""
