"""The app's child process that holds torch, and the runs in it."""
