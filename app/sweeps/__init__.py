"""Analysing every variant of a game over a grid of parameters."""

from retrograph.sweeps.running import sweep

__all__ = ["sweep"]
