"""Retrograde analysis, its verifier, searches, analysis and saved solutions."""
