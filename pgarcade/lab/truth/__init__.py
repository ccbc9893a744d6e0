"""What a real network's actions were worth: solved exactly, or played out many times."""
