"""The app's child process that holds torch, and the runners in it."""
