"""The pygame window, which is a process of its own."""
