"""Each paints the same shapes on another surface."""
