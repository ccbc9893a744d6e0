"""Child processes, the messages between them, and signals."""
