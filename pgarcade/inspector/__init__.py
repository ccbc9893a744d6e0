"""The episodes that the app has kept, the step that is on screen, and how it is explained."""
