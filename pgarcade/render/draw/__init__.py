"""Each file lays one kind of figure out as shapes and text."""
