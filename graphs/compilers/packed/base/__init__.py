"""The kinds of value, and writing and running machine code."""
