"""Analysing every variant of a game over a grid of parameters."""
