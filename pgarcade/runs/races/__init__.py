"""Comparing recipes, or values of one setting, over several seeds."""
