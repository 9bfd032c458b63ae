"""Charts of an analysis and of a sweep, with Matplotlib."""
