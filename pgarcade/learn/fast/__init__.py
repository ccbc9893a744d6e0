"""Tricks for speed. None of them changes a gradient, so the lesson can skip them."""
