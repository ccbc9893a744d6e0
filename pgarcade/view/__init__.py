"""What is on screen, as plain data. The terminal, the window and export all draw from it."""
