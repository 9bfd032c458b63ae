"""Solving from disk, tier by tier."""
