"""What is on screen as plain data, its layout into shapes, and the painters of those."""
