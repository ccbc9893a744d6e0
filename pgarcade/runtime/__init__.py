"""The live app without its screens: child processes, episode history, playheads and sessions."""
