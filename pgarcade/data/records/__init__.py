"""What a run produces. Plain arrays and numbers, so any process can hold them."""
