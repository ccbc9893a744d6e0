"""The pygame window. Its painter also draws the frames of exported video."""
