"""What Python's containers and built-ins do to values that depend on the state."""
