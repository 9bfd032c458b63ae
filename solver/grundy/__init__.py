"""Grundy values: of states, of sums, and with cycles by Smith's rule."""
