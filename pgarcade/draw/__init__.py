"""A View as a list of shapes and text, laid out once for the window and for every file."""
