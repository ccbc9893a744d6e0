"""The live program: the terminal app, what it can show, its worker and its window."""
