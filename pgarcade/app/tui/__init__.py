"""The terminal app. It never imports torch or pygame, so it opens at once."""
