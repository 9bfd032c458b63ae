"""Values that depend on the state, and what every kind of them can do."""
