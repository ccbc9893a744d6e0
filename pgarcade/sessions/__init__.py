"""What each live mode does, apart from how it is drawn: training, replay, play and race."""
