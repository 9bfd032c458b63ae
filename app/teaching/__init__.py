"""Exercises and the tutorial."""
