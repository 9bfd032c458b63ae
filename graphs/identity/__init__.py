"""Whether a game is still the one that some stored answers are for."""
