"""The game interface, and the ways from rules, files and other libraries to a graph."""
