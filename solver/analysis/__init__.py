"""Judging a solved game: its figures, random play, grading a search, and puzzles."""
