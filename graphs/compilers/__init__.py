"""A game's rules as a function over arrays of keys."""
