"""Helpers for testing your own rules, and code that takes games."""

from retrograph.testing.checks import CheckError, Finding, Report, check_game
from retrograph.testing.strategies import game_graphs, game_trees

__all__ = ["CheckError", "Finding", "Report", "check_game", "game_graphs", "game_trees"]
