"""Tuples, lists, tables and NumPy arrays, and going through them."""
