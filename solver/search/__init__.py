"""Minimax and alpha-beta, with their record and its explanation."""
