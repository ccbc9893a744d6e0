"""What can be on stage. Each takes commands and gives a View, with no UI library."""
