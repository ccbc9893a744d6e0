"""What a run is asked to be: its settings, their rules, the recipes, defaults and limits."""
